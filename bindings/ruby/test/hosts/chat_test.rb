# frozen_string_literal: true

require_relative "../support/helper"
require_relative "../support/hosts"

# What holds in both frameworks, with the real gems where they are installed.
module ChatTests
  RECENT = ["memory_list_recent", { limit: 1 }].freeze
  QUESTION = "What does our cat eat?"

  def teardown
    @host&.stop
    super
  end

  def host(memory, *script) = @host = self.class::HOST.new(memory, script)

  def knowing
    local(domain: "ana").tap do |memory|
      memory.capture([{ role: "user", text: "Our cat Miso will only eat tuna." }], thread: "cat")
      memory.capture([{ role: "user", text: "Ilse has her birthday on 14 May." }], thread: "sister")
      memory.write("Lives in Lyon.")
    end
  end

  def test_the_tools_keep_to_the_pin
    write = ["memory_write", { content: "Likes oolong.", domain: "ben" }]
    chat = host(local(domain: "ana"), write, ["memory_read", { query: "oolong" }], "Noted.")
    assert_equal "Noted.", chat.say("Hello")
    assert_includes chat.prompts.last.last, "Likes oolong."
    assert_equal ["ana"], local.export.map(&:domain)
  end

  def test_every_request_of_a_chat_starts_with_the_one_before
    memory = knowing
    chat = host(memory, "Hello.", RECENT, "Fish.", "In spring.", RECENT, "No.", "Bye.")
    chat.recall(memory, capture: true, thread: "now")
    ["Hello!", QUESTION].each { chat.say(_1) }
    memory.write("Is allergic to peanuts.", standing: true)
    ["When is Ilse's birthday?", "Is there anything else about the cat?", "Thanks!"].each { chat.say(_1) }

    assert_equal 7, chat.prompts.size
    chat.prompts.each_cons(2) { |earlier, later| assert_equal earlier, later.first(earlier.size) }
    system, *rest = chat.prompts.last
    assert_match(/Be brief\..*Lives in Lyon\./, system)
    assert_equal [1, 1], [/cat eat\?.*only eat tuna/, /birthday\?.*14 May/].map { rest.grep(_1).size }
    refute_match(/<memories>/, chat.history.inspect)
    assert_equal 10, memory.export(thread: "now").count
  end

  def test_a_missing_user_is_refused
    chat = host(local)
    [{}, { domain: nil }, { domain: "" }].each { |whose| assert_code("invalid_domain") { chat.recall(local, **whose) } }
  end

  def test_learn_asks_the_chats_own_model
    memory = local(domain: "ana")
    memory.capture([{ role: "user", text: "I live in Porto." }], thread: "old", timestamp: "2026-01-05T10:00:00Z")
    learnt = JSON.generate(facts: [{ quote: "I live in Porto", text: "Lives in Porto." }])
    host(memory, "Hello.", learnt).recall(memory, learn: true, thread: "now").say("Hello!")
    Mempin.const_get(:Notices).instance_variable_get(:@thread)&.join
    assert_equal ["Lives in Porto."], memory.profile.map(&:content)
  end

  def test_on_recall_is_told_what_was_given_and_cannot_fail_the_chat
    memory = knowing
    told = []
    on_recall = ->(recalled) { (told << recalled) && raise("a broken logger") }
    assert_equal "Fish.", host(memory, "Fish.").recall(memory, on_recall:, required: true).say(QUESTION)
    told => [{ query:, lines: [line], profile_lines: [fact], ms: }]
    assert_equal [QUESTION, "cat"], [query, memory.get(line.id).thread]
    assert_includes fact.text, "Lives in Lyon."
    assert_predicate [line.score, line.why.size, ms].min, :positive?
  end
end

class RubyLLMChatTest < MempinTest
  HOST = Hosts::RubyLLMChat
  include ChatTests
end

class LangchainChatTest < MempinTest
  HOST = Hosts::LangchainAssistant
  include ChatTests
end
