# frozen_string_literal: true

require_relative "support/helper"

class EmbedderTest < MempinTest
  EMBED = ->(texts) { texts.map { _1.match?(/editor|Neovim/) ? [1, 0] : [0, 1] } }
  Model = Struct.new(:model) { def call(texts) = EMBED.call(texts) }
  FAILURES = [
    ->(_) { raise "down \xFF" }, ->(_) { raise LoadError }, ->(_) { throw :away }, ->(_) {}, -> { [] },
    ->(texts) { texts.map { [Float::NAN, 1] } }, ->(texts) { texts.map { "12" } }
  ].freeze

  def test_a_callable_finds_by_meaning
    [EMBED, Model.new("m"), { model: "m", embed: EMBED }].each do |embedder|
      memory = local(path: ":memory:", embedder:)
      memory.write_many([{ content: "Switched to Neovim." }, { content: "Likes tea." }])
      hits = memory.search("editor")
      assert_equal [["Switched to Neovim."], false], [hits.map(&:content), hits.degraded?]
    end
  end

  def test_plain_http_to_another_host_needs_allow_http
    embedder = { url: "http://ollama.invalid:11434/v1", model: "m" }
    assert_match "`allow_http`", assert_raises(Mempin::Error) { local(embedder:) }.message
    local(embedder: { **embedder, allow_http: true })
  end

  def test_one_that_fails_costs_no_write
    FAILURES.each do |embedder|
      memory = local(path: ":memory:", embedder:)
      assert_predicate memory.write("Likes tea."), :stored?
      hits = memory.search("tea")
      assert_equal [1, true], [hits.size, hits.degraded?]
    end
  end

  def test_one_that_hangs_does_not_hold_the_call
    gate = Queue.new
    threads = Queue.new
    memory = local(embedder: ->(texts) { (threads.push(Thread.current) && gate.pop) || EMBED.call(texts) },
                   timeout_ms: 200)
    assert_predicate Timeout.timeout(PATIENCE) { memory.write("Likes tea.") }, :stored?
    gate.close
    assert_nil take(threads).value # The late answer raises nothing.
  end

  def test_one_that_uses_the_memory_does_not_call_itself
    searches = []
    memory = local(embedder: ->(texts) { (searches << memory.search("tea")) && EMBED.call(texts) })
    assert_predicate memory.write("Likes tea."), :stored?
    assert_equal [true], searches.map(&:degraded?)
  end

  def test_a_changed_model_is_noticed
    local(embedder: EMBED).write("Likes tea.")
    embedders = [EMBED, Model.new("a"), { model: "a", embed: EMBED }, Model.new("b").method(:call)]
    assert_equal([0, 1, 0, 1], embedders.map { local(embedder: _1).reindex.embedded })
  end

  def test_a_malformed_one_is_refused
    ["m", {}, { embed: EMBED }, { host: true, model: "m" }].each do |embedder|
      assert_code("invalid_option") { local(embedder:) }
    end
  end
end
