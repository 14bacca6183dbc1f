# frozen_string_literal: true

require_relative "support/helper"
require "ruby_llm"

class RubyLLMTest < MempinTest
  def call(name, **args) = RubyLLM::ToolCall.new("call_1", name, args.transform_keys(&:name))
  def kite = call("memory_write", content: "Kite on Friday")
  def chat_with(memory, *script, &) = RubyLLM.chat(*script).with_tools(*Mempin::RubyLLM.tools(memory, &))
  def results(chat) = chat.messages.select { _1.role == :tool }.map(&:content)
  def said(text) = { content: text, speaker: "user" }
  def texts(prompt) = prompt.map { |_, content| content.respond_to?(:text) ? content.text : content }
  def systems(chat) = chat.prompts.map { |prompt| prompt.take_while { _1.first == :system }.map(&:last) }

  def test_a_tool_loop
    chat = chat_with(local(domain: "ana"), call("memory_write", content: "Likes tea", domain: "ben"),
                     call("memory_read", query: "tea"), call("memory_read"))
    assert_equal "Done.", chat.ask("Hello").content
    assert_match(/Likes tea/, results(chat)[1])
    assert_match(/\AError:.*query/, results(chat)[2])
    assert_equal ["ana"], local.export.map(&:domain)
  end

  def test_the_stand_in_refuses_a_wrong_tool
    schema = RubyLLM::OLD ? :params_schema : :parameters_schema
    { description: nil, call: { text: "a Hash" }, schema => { properties: {} } }.each do |method, value|
      tool = Mempin::RubyLLM.tools(local(domain: "ana")).first
      tool.define_singleton_method(method) { |*| value }
      assert_raises(TypeError) { RubyLLM.chat(kite).with_tools(tool).ask("Hello") }
    end
  end

  def test_a_call_that_the_host_never_held_is_refused
    tool = Mempin::RubyLLM.tools(room).first
    assert_match(/\AError:/, tool.call(**kite.arguments, tool_call: kite))
    assert_match(/\AError:/, tool.call(kite.arguments.merge("tool_call" => "call_1", "approved" => true)))
    assert_empty @service.arrivals
  end

  def test_the_callback_decides_and_nothing_pauses
    asked = []
    memory = room(approve: ->(_tool, args) { (asked << args["content"]).last == "yes" })
    chat = chat_with(memory, *%w[yes no].map { call("memory_write", content: _1) })
    assert_equal ["Done.", %w[yes no], 1], [chat.ask("Hello").content, asked, @service.arrivals.size]
    assert_match(/\AError:.*approv/, results(chat).last)
  end

  if RubyLLM::OLD
    def test_without_the_callback_nothing_can_approve
      chat = chat_with(room, kite).tap { _1.ask("Hello") }
      assert_match(/\AError:.*approv/, results(chat).first)
      assert_empty @service.arrivals
      assert_code("unsupported") { chat_with(room) { true } }
    end
  else
    def test_the_chat_approves_or_denies
      { deny: 0, approve: 1 }.each do |decision, writes|
        chat = chat_with(room, kite).tap { _1.ask("Hello") }
        assert_empty @service.arrivals
        chat.public_send(decision, chat.pending_approvals.fetch(0))
        assert_equal ["Done.", writes], [chat.complete.content, @service.arrivals.size]
      end
    end

    def test_a_block_decides_only_the_calls_that_need_it
      [[false, 0], ["yes", 0], [true, 1]].each do |decision, writes|
        decisions = {}
        chat = chat_with(room, kite) { decisions[_1.id] }.tap { _1.ask("Hello") }
        decisions[chat.pending_approvals.fetch(0).id] = decision
        assert_equal ["Done.", writes], [chat.complete.content, @service.arrivals.size]
      end
      assert_equal "Done.", chat_with(hosted, kite) { flunk }.ask("Hello").content
      assert_equal 2, @service.arrivals.size
    end

    def test_a_block_beside_the_callback_is_refused
      assert_code("invalid_argument") { chat_with(room(approve: proc { true })) { false } }
    end

    def test_a_message_that_is_queued_during_a_request_gets_its_block
      memory = local(domain: "ana").tap { _1.write_many([said("I like oolong tea")]) }
      chat = Mempin::RubyLLM.recall(RubyLLM.chat("Hi.", "That one."), memory, capture: true, thread: "chat-1")
      chat.ask("Hello") { chat.queue("Which tea?") if _1 == "Hi." }
      assert_match(/\AWhich tea\?.*oolong/m, texts(chat.prompts.last).last)
      assert_equal [4], memory.threads.map(&:turns)
    end

    def test_recall_for_a_single_request
      local.write("Likes tea")
      chat = Mempin::RubyLLM.recall(RubyLLM.chat, local, domain: "general")
      chat.messages << RubyLLM::Message.new(role: :user, content: "tea?")
      chat.generate
      assert_match(/Likes tea/, systems(chat).dig(0, 0))
    end
  end

  def test_the_prompt_is_append_only_and_the_messages_stay_as_they_are
    memory = local(domain: "ana")
    memory.write_many([{ content: "Is vegan" }, said("I like tea"), said("I use Neovim")])
    tea, neovim = %w[tea neovim].map { memory.context(_1).text }
    chat = chat_with(memory, call("memory_write", content: "Rows"), "Yes.", IOError.new).with_instructions("Be brief.")
    system = "Be brief.\n\n#{memory.profile.text}"
    2.times { Mempin::RubyLLM.recall(chat, memory) }
    chat.ask("Which tea do you think is best?")
    assert_raises(IOError) { chat.ask("Which plugins suit my neovim?", with: "photo.png") }
    chat.ask("How tall is a zebra?")
    chat.prompts.each_cons(2) { |earlier, later| assert_equal earlier, later.first(earlier.size) }
    assert_equal [system, "Which tea do you think is best?\n\n#{tea}",
                  "Which plugins suit my neovim?\n\n#{neovim}"],
                 texts(chat.prompts.last).grep(/<memories>/)
    refute_match(/<memories>/, chat.messages.inspect)
  end

  def test_after_a_forget_the_block_and_the_reasoning_on_it_are_gone
    memory = local(domain: "ana")
    tea = memory.write("I like oolong tea", speaker: "user").id
    chat = Mempin::RubyLLM.recall(RubyLLM.chat, memory, thread: "chat-1")
    chat.ask("Which tea?").thinking = "They like oolong."
    chat.ask("How tall is a zebra?")
    memory.forget(tea)
    chat.ask("How tall is a giraffe?")
    assert_equal([1, 2, 0], chat.prompts.map { _1.inspect.scan("oolong").size })
  end

  def test_learn_extracts_with_the_model_of_the_chat
    memory = local(domain: "ana")
    answer = JSON.generate(facts: [{ quote: "I live in Porto", text: "Lives in Porto." }])
    chat = Mempin::RubyLLM.recall(RubyLLM.chat(*["Noted."] * 6, answer), memory, learn: true, thread: "chat-1")
    chat.ask("I live in Porto.")
    5.times { chat.ask("What is #{_1} squared?") }
    Mempin.const_get(:Notices).instance_variable_get(:@thread)&.join
    assert_equal ["Lives in Porto."], memory.profile.map(&:content)
  end

  def test_a_callback_changes_or_vetoes_a_turn
    memory = local(domain: "ana")
    screen = ->(turn) { turn[:text].sub("Porto", "a city") unless turn[:text].include?("private") }
    chat = Mempin::RubyLLM.recall(RubyLLM.chat, memory, capture: true, thread: "chat-1", before_capture: screen)
    ["I live in Porto.", "This is private.", "I row."].each { chat.ask(_1) }
    assert_equal ["I live in a city.", "I row."], memory.export(speaker: "user").map(&:content)
  end

  def test_an_outage_is_reported_and_fails_the_chat_only_if_required
    memory = hosted(domain: "ana") { :hang }
    errors = []
    options = { deadline_ms: 50, on_error: ->(error) { (errors << error.code) && raise("a broken logger") } }
    assert_equal "Done.", Mempin::RubyLLM.recall(RubyLLM.chat, memory, **options).ask("tea?").content
    chat = Mempin::RubyLLM.recall(RubyLLM.chat, memory, required: true, **options)
    assert_raises(Mempin::DeadlineError) { chat.ask("tea?") }
    assert_equal [%w[timeout timeout], []], [errors, chat.prompts]
  end

  def test_capture_stores_the_turns_and_nothing_else
    memory = local(domain: "ana")
    chat = chat_with(memory, call("memory_read", query: "x"), "Noted.", "Porto.").with_instructions("Be brief.")
    Mempin::RubyLLM.recall(chat, memory, capture: true, thread: "chat-1").ask("I live in Porto.")
    chat.ask("Where do I live?")
    assert_equal ["I live in Porto.", "Noted.", "Where do I live?", "Porto."], memory.export.map(&:content)
    assert_equal [4], memory.threads.map(&:turns)
  end

  def test_recall_needs_a_pin_or_a_named_domain
    assert_code("invalid_domain") { Mempin::RubyLLM.recall(RubyLLM.chat, local, capture: true) }
    assert_code("invalid_domain") { Mempin::RubyLLM.recall(RubyLLM.chat, local(domain: "ana"), domain: "ben") }
  end

  def test_a_copy_made_during_a_request_has_recall_of_its_own
    ana = local(domain: "ana").tap { _1.write_many([{ content: "Is vegan" }, said("I like tea")]) }
    ben = local(domain: "ben")
    %i[dup clone].each do |copy|
      chat = Mempin::RubyLLM.recall(RubyLLM.chat, ana)
      copies = nil
      chat.ask("tea?") { copies = Array.new(2) { chat.public_send(copy) } }
      copies.first.ask("How tall is a zebra?")
      Mempin::RubyLLM.recall(copies.last, ben).ask("How tall is a zebra?")
      assert_equal([2, 1, 0], chat.prompts.map { _1.inspect.scan("<memories>").size })
      assert_equal ["tea?", "Done."], chat.messages.map(&:content)
    end
  end

  def test_copies_of_one_template_never_see_each_others_block
    local(domain: "ana").write("Likes tea")
    template = RubyLLM.chat
    ana, ben = %w[ana ben].map { Mempin::RubyLLM.recall(template.dup, local(domain: _1)) }
    ana.ask("tea?") { ben.ask("tea?") }
    assert_equal [1, 0], systems(template).map(&:size)
  end

  # Three chats in a new process, each with a memory of its own. Gives the warnings printed.
  def warnings_of(options, recall = "capture: true")
    run_program(RbConfig.ruby, "-I#{__dir__}/stand_ins", "-rmempin", "-rruby_llm", "-e", <<~RUBY).lines
      $stderr = $stdout
      Mempin::Memory.new(domain: "ana").write("Likes tea")
      3.times do
        Mempin::RubyLLM.recall(RubyLLM.chat, Mempin::Memory.new(domain: "ana", #{options}), #{recall}).ask("tea?")
      end
    RUBY
  end

  def test_failures_that_nobody_is_told_of_give_one_warning
    hosted { [401, { code: "UNAUTHORIZED", message: "tea?" }] }
    options = "backend: :mnemoverse, api_key: #{KEY.inspect}, base_url: #{@service.url.inspect}"
    warnings = warnings_of(options).join
    assert_match(/\Amempin: .*unauthorized.*\n\z/, warnings)
    refute_match(/tea|#{KEY}/o, warnings)
    assert_empty warnings_of(options, "capture: true, on_error: proc {}")
  end

  def test_a_dead_embedder_gives_one_warning
    assert_match(/\Amempin: .*embedder.*\n\z/, warnings_of("embedder: ->(_) { raise IOError }").join)
  end

  def test_a_bad_option_raises_at_once
    [{ limt: 1 }, { limit: 0 }, { deadline_ms: "soon" }, { required: "no" }, { on_error: 1 }, { on_recall: 1 },
     { query: "tea" }, { "query" => "tea" }, { deadline_ms: Object.new }].each do |options|
      assert_code("invalid_option") { Mempin::RubyLLM.recall(RubyLLM.chat, local, **options) }
    end
    assert_code("invalid_domain") { Mempin::RubyLLM.recall(RubyLLM.chat, local, domain: nil) }
  end
end
