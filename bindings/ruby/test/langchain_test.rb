# frozen_string_literal: true

require_relative "support/helper"
require "langchain"

class LangchainTest < MempinTest
  WRITE = ["memory_write", { content: "Likes tea" }].freeze

  def assistant_with(memory, *script, format: :openai, **options)
    Langchain::Assistant.new(llm: Langchain::LLM.new(format, script), tools: Mempin::Langchain.tools(memory), **options)
  end

  def results(assistant)
    assistant.add_message_and_run!(content: "Hello").select { _1.role == "tool" }.map(&:content)
  end

  def test_a_tool_loop_in_each_format
    memory = local(domain: "ana")
    %i[openai anthropic google_gemini].each do |format|
      assistant = assistant_with(memory, WRITE, ["memory_read", { query: "tea" }], format:)
      assert_equal memory.tools.map(&:name), assistant.offered
      assert_empty memory.instructions.scan(/\bmemory_\w+/) - assistant.offered
      assert_match(/Likes tea/, results(assistant).last)
    end
  end

  def test_each_memory_has_its_own_functions
    assistants = %w[memory_read memory_write].map { assistant_with(local(tools: [_1])) }
    assert_equal [["memory_read"], ["memory_write"]], assistants.map(&:offered)
  end

  def test_the_stand_in_refuses_a_wrong_tool
    llm = Langchain::LLM.new(:openai, [])
    assert_raises(ArgumentError) { Langchain::Assistant.new(llm:, tools: [local]) }
    tools = Mempin::Langchain.tools(local)
    schemas = tools.first.class.function_schemas
    schemas.define_singleton_method(:to_openai_format) { JSON.parse(JSON.generate(super())) }
    assert_raises(KeyError) { Langchain::Assistant.new(llm:, tools:) }
  end

  def test_a_made_up_name_reaches_no_method
    calls = %i[send public_send].map { ["memory_read__inspect", {}, _1] }
    assert_equal 2, results(assistant_with(local, *calls)).grep(/\AError:.*unknown_tool/).size
  end

  def test_only_the_callback_can_approve
    assert_match(/\AError:.*approv/, results(assistant_with(room, WRITE)).first)
    assert_empty @service.arrivals
    results(assistant_with(room(approve: proc { true }), WRITE))
    assert_equal 1, @service.arrivals.size
  end

  def knowing
    local(domain: "ana").tap { _1.write_many([{ content: "Is vegan" }, { content: "I like tea", speaker: "user" }]) }
  end

  def test_the_prompt_is_append_only_and_the_messages_stay_as_they_are
    memory = knowing
    given = ["Be brief.\n\n#{memory.profile.text}", "tea?\n\n#{memory.context("tea").text}"]
    %i[openai anthropic].each do |format|
      assistant = assistant_with(memory, "Yes.", IOError.new, format:, instructions: "Be brief.")
      Mempin::Langchain.recall(assistant, memory).add_message_and_run!(content: "tea?")
      assert_raises(IOError) { assistant.add_message_and_run!(content: "How tall is a zebra?") }
      assert_equal [given, [*given, "Yes.", "How tall is a zebra?"]], assistant.prompts
      refute_match(/<memories>/, [assistant.messages, assistant.instructions].inspect)
    end
  end

  def test_learn_extracts_with_the_model_of_the_assistant
    memory = local(domain: "ana")
    answer = JSON.generate(facts: [{ quote: "I live in Porto", text: "Lives in Porto." }])
    assistant = Mempin::Langchain.recall(assistant_with(memory, *["Noted."] * 6, answer), memory, learn: true)
    said = ["I live in Porto.", *Array.new(5) { "What is #{_1} squared?" }]
    said.each { assistant.add_message_and_run!(content: _1) }
    Mempin.const_get(:Notices).instance_variable_get(:@thread)&.join
    assert_equal ["Lives in Porto."], memory.profile.map(&:content)
  end

  def test_learning_that_is_asked_for_while_it_runs_runs_once_more
    notices = Mempin.const_get(:Notices)
    go = Queue.new
    runs = 0
    3.times { notices.later(:learning, again: true) { runs += 1 if go.pop.nil? } }
    worker = notices.instance_variable_get(:@thread)
    go.close
    worker.join
    assert_equal 2, runs
  end

  def test_recall_reaches_a_model_that_has_no_tools
    memory = local(domain: "ana").tap { _1.write("Likes tea") }
    %i[openai anthropic google_gemini].each do |format|
      assistant = Langchain::Assistant.new(llm: Langchain::LLM.new(format, []))
      Mempin::Langchain.recall(assistant, memory).add_message_and_run!(content: "tea?")
      assert_equal [[memory.profile.text, "tea?"]], assistant.prompts
    end
  end

  def test_recall_needs_a_pin_or_a_named_domain
    assert_code("invalid_domain") { Mempin::Langchain.recall(assistant_with(local), local) }
  end

  def test_a_copy_made_during_a_run_has_recall_of_its_own
    memory = knowing
    %i[openai anthropic].product(%i[dup clone]).each do |format, copying|
      copy = nil
      assistant = assistant_with(memory, -> { (copy = assistant.public_send(copying)) && "Yes." }, format:)
      Mempin::Langchain.recall(assistant, memory).add_message_and_run!(content: "tea?")
      copy.add_message_and_run!(content: "How tall is a zebra?")
      assert_equal [memory.profile.text, "tea?", "How tall is a zebra?"], copy.prompts.last
    end
  end

  def test_recall_keeps_a_system_message_that_was_added_by_hand
    memory = local(domain: "ana").tap { _1.write("Likes tea") }
    assistant = Mempin::Langchain.recall(assistant_with(memory, ["memory_read", {}]), memory, capture: true)
    assistant.add_message(role: "system", content: "Be brief.")
    assistant.add_message_and_run!(content: "tea?")
    assert_equal [["Be brief.\n\n#{memory.profile.text}", "tea?"]] * 2, assistant.prompts.map { _1.first(2) }
    assert_equal ["Likes tea", "tea?", "Done."], memory.export.map(&:content)
  end

  def test_a_required_recall_that_fails_asks_no_model
    memory = hosted(domain: "ana") { [401, {}] }
    assistant = Mempin::Langchain.recall(assistant_with(memory), memory, required: true)
    assert_raises(Mempin::AuthError) { assistant.add_message_and_run!(content: "tea?") }
    assert_empty assistant.prompts
  end
end
