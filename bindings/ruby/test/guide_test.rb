# frozen_string_literal: true

require_relative "support/helper"

# Runs each example of the guide, and checks every value that it shows after `# =>`.
class GuideTest < MempinTest
  PAGE = File.read(File.join(ROOT, "docs/ruby.md"), encoding: "UTF-8")
  EXAMPLES = PAGE.scan(/^```ruby\n(.*?)^```/m).flatten
  PRELUDE = <<~RUBY
    require "langchain"
    require "ruby_llm"
    user = Struct.new(:id).new(7)
    llm = Langchain::LLM.new(:openai, [])
  RUBY

  def test_there_are_examples = assert_operator(EXAMPLES.size, :>=, 5)

  EXAMPLES.each.with_index(1) do |example, number|
    define_method("test_example_#{number}") do
      source = example.gsub(/^(.*) # => (.*)$/, '(\1).then { _1 == \2 ? puts("as shown") : abort(_1.inspect) }')
      output = run_program(RbConfig.ruby, "-I#{__dir__}/stand_ins", "-rmempin", "-e", PRELUDE + source)
      assert_equal example.scan("# =>").size, output.scan("as shown").size
    end
  end
end
