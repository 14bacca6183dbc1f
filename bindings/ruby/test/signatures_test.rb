# frozen_string_literal: true

require "rbs"
require "rbs/cli"
require_relative "support/helper"

class SignaturesTest < MempinTest
  SIG = File.expand_path("../sig", __dir__)

  def test_they_are_valid
    output = StringIO.new
    RBS::CLI.new(stdout: output, stderr: output).run(["-I", SIG, "validate"])
    assert_includes output.string, "::Mempin::Memory"
  end

  def test_they_declare_exactly_the_public_methods
    loader = RBS::EnvironmentLoader.new.tap { _1.add(path: Pathname(SIG)) }
    builder = RBS::DefinitionBuilder.new(env: RBS::Environment.from_loader(loader).resolve_type_names)
    Mempin.constants.map { Mempin.const_get(_1) }.grep(Module).each do |type|
      name = TypeName("::#{type}")
      declared = builder.build_instance(name).methods.select { |_, one| one.public? && one.defined_in == name }.keys
      assert_equal type.public_instance_methods(false).sort, (declared - [:initialize]).sort, type.name
    end
  end
end
