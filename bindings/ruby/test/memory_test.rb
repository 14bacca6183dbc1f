# frozen_string_literal: true

require "pathname"
require_relative "support/helper"

# Only well-typed calls belong here, since these tests also run under RBS's checks.
# Those take a last Hash with Symbol keys for keywords, so tools' arguments have String keys here.
class MemoryTest < MempinTest
  def test_open_closes_and_gives_the_blocks_value
    kept = nil
    content = Mempin::Memory.open(domain: 7, path: @path) do |memory|
      (kept = memory).write("Uses Neovim.")
      memory.search("neovim").first.content
    end
    assert_equal "Uses Neovim.", content
    assert_raises(Mempin::ClosedError) { kept.stats }
    assert_nil kept.close
    assert_raises(KeyError) { Mempin::Memory.open(path: @path) { (kept = _1) && {}.fetch(:x) } }
    assert_raises(Mempin::ClosedError) { kept.stats }
  end

  def test_a_memory_from_write_to_erase
    memory = local(domain: "ana")
    written = memory.write("Likes tea", concepts: [:drink], ref: "r1", metadata: { n: 1 })
    assert_predicate written, :stored?
    refute_predicate memory.write(content: "Likes tea", ref: "r1"), :stored?
    assert_raises(Mempin::ConflictError) { memory.write("Likes coffee", ref: "r1") }
    record = memory.get(written.id)
    assert_equal [["drink"], { "n" => 1 }, nil], [record.concepts, record.metadata, record.speaker]
    assert_raises(Mempin::NotFoundError) { local(domain: "ben").get(written.id) }
    assert_equal 2, memory.write_many([{ content: "a" }, { content: "b" }]).count(&:stored?)
    assert_equal([["ana", 3]], memory.stats.domains.map { [_1.name, _1.memories] })
    assert_equal [1, 2], [memory.forget(written.id).erased, memory.erase.erased]
    assert_predicate memory.check, :ok?
  end

  def test_hits_are_a_list_with_fields
    memory = local
    memory.write_many(Array.new(3) { { content: "tea #{_1}" } })
    hits = memory.search("tea", limit: 2, deadline_ms: 60_000)
    assert_equal [2, true, false, false], [hits.size, hits.more, hits.degraded, hits.empty?]
    assert_equal [hits.items, hits.items.last, true], [hits.to_a, hits[1], hits[:more]]
    assert((hits in { more: true, items: [{ content: /tea/, score: Float }, _] }))
    assert((hits in [_, _]))
    assert_equal hits.map(&:id), hits.to_h { [_1.id, 1] }.keys
    assert_equal hits, Marshal.load(Marshal.dump(hits))
    assert_equal hits.first.content, JSON.parse(hits.to_json).dig("items", 0, "content")
  end

  def test_a_field_that_is_new_to_the_gem_can_be_read
    record = Mempin::Record.new("content" => "tea", "valence" => 0.5)
    assert_equal [0.5, 0.5, 0.5], [record.valence, record["valence"], record.to_h[:valence]]
    assert_raises(NoMethodError) { record.contnet }
    assert_equal 3, Mempin::Audience.new("memberCount" => 3).member_count
  end

  def test_enumerators_page_lazily_and_start_afresh
    memory = local
    contents = Array.new(7) { "note #{_1}" }
    memory.write_many(contents.map.with_index(1) { |content, day| { content:, timestamp: Time.utc(2026, 1, day) } })
    recent = memory.each_recent(limit: 3)
    2.times { assert_equal contents.reverse, recent.map(&:content) }
    assert_equal "note 3", memory.recent(limit: 3, cursor: memory.recent(limit: 3).next_cursor).first.content
    assert_raises(StopIteration) { memory.export { raise StopIteration } }
    seen = []
    assert_raises(Mempin::ClosedError) { recent.each { (seen << _1) && memory.close } }
    assert_equal 3, seen.size
  end

  def test_import_reports_progress_and_is_lossless
    source = local(path: ":memory:")
    source.write_many(Array.new(2500) { { content: "note #{_1}" } })
    file = Pathname(@folder) / "backup.jsonl"
    file.write(source.export.map(&:to_json).join("\n"))
    steps = []
    assert_equal 2500, local.import(file) { steps << _1 }.imported
    assert_equal ["storing", file.size, file.size], steps.last.to_h.values_at(:phase, :done, :total)
    assert_equal source.export.to_a, local.export.to_a
    assert_equal 2500, local.import(items: source.export.to_a).duplicates
    assert_raises(StopIteration) { local.import(file) { raise StopIteration } }
  end

  def test_context_and_capture
    memory = local(domain: "ana")
    assert_equal 2, memory.capture([{ role: :user, text: "I moved to Porto." }], answer: "Noted.").size
    assert_match(/\A<memories>.*Porto/m, memory.context("porto", limit: 1).text)
    assert_equal "", memory.context("zebra").text
  end

  def test_tools_answer_with_results
    memory = local(domain: "ana", tools: %i[memory_write memory_read])
    assert_equal %w[memory_write memory_read], memory.tools.map(&:name)
    assert_equal "object", memory.tools.first.input_schema["type"]
    assert_includes memory.instructions, "memory_read"
    refute_predicate memory.call(:memory_write, '{"content": "Likes tea"}'), :error?
    assert_equal "ana", memory.call("memory_read", { "query" => "tea" }).structured_content.dig("items", 0, "domain")
    [["nothing", "{}"], ["memory_read", "{"], ["memory_write", { "content" => "\xFF" }], ["memory_write", "\xFF"],
     ["memory_write", { "content" => Object.new }]].each do |name, args|
      result = memory.call(name, args)
      assert result.error? && result.text.start_with?("Error:"), result.inspect
      refute memory.needs_approval?(name, args)
    end
  end

  def test_approval_fails_closed
    args = { "content" => "Kite on Friday" }
    assert room.needs_approval?("memory_write", args)
    assert_equal [true, false], %w[memory_write memory_read].map { room.may_need_approval?(_1) }
    assert_predicate room.call("memory_write", args), :error?
    [false, nil, "yes", 1].each { |answer| assert room(approve: proc { answer }).call("memory_write", args).error? }
    assert_predicate room(approve: proc { true }).call("memory_write", args, approved: false), :error?
    assert_raises(KeyError) { room(approve: proc { raise KeyError }).call("memory_write", args) }
    assert_empty @service.arrivals
    refute_predicate room.call("memory_write", args, approved: true), :error?
  end

  def test_what_runs_is_what_approve_was_shown
    args = { "content" => +"Kite" }
    shown = []
    approve = ->(tool, given) { (shown << [tool, given.dup]) && args["content"].clear && given.clear && true }
    memory = room(approve:)
    memory.call(:memory_write, args)
    memory.call(:memory_read, { "query" => "kite" })
    assert_equal [["memory_write", { "content" => "Kite" }]], shown
    assert_equal "Kite", take(@service.arrivals).last["content"]
  end

  def test_provider_formats_take_hashes_and_the_objects_of_sdks
    memory = local(domain: "ana")
    assert memory.provider_tools(:openai_responses, strict: true).all? { _1["strict"] }
    function = Struct.new(:name, :arguments).new("memory_write", '{"content":"Likes tea"}')
    message = memory.respond(:openai_chat, Struct.new(:id, :function).new("c1", function))
    assert_equal %w[tool c1], message.values_at("role", "tool_call_id")
    part = memory.respond("gemini", { "functionCall" => { "name" => "memory_read", "args" => { "query" => "tea" } } })
    assert_includes part.dig("functionResponse", "response", "output"), "Likes tea"
    assert memory.respond(:anthropic, { id: "t1", name: "memory_write", input: {} })["is_error"]
    assert_code("invalid_argument") { memory.provider_tools(:other) }
  end

  def test_rooms_on_a_service
    answers = { "rooms" => { room_id: "r1", address: "xroom:r1" }, "invites" => { share_message: "Join", code: "c" },
                "join" => { room_id: "r1", address: "xroom:r1", already_member: true } }
    memory = hosted { |path, body| body ? answers[File.basename(path)] : [200, [{ room_id: "r1", role: "owner" }]] }
    assert_equal "xroom:r1", memory.create_room("Kite").address
    assert_equal "c", memory.invite_to_room("r1", max_uses: 2).code
    assert_predicate memory.join_room("c"), :already_member?
    assert_equal ["owner"], memory.list_rooms.map(&:role)
    assert_raises(Mempin::UnsupportedError) { memory.each_identity.first }
  end

  def test_a_field_that_a_service_leaves_out_is_nil
    memory = hosted { { total_atoms: 1, domains: ["ana"], results: [{ content: "Likes tea.", sources: [] }] } }
    assert_equal [nil, nil], [memory.stats.domains.first.memories, memory.stats.episodes]
    hit = hosted(backend: :past).search("tea").first
    assert_equal [nil, nil, nil, []], [hit.id, hit.timestamp, hit.score, hit.excerpts]
  end

  def test_a_services_error_is_typed_and_holds_no_key
    memory = hosted { [401, { message: "bad key #{KEY}" }, { "x-request-id" => "req_1" }] }
    error = assert_raises(Mempin::AuthError) { memory.search("tea") }
    assert_equal ["unauthorized", 401, "req_1", false], [error.code, error.status, error.request_id, error.retryable]
    refute_includes [error.full_message, Marshal.dump(error), memory.inspect].map(&:b).join, KEY
  end

  def test_a_deadline_for_one_call
    assert_raises(Mempin::DeadlineError) { hosted { :hang }.search("tea", deadline_ms: 50) }
  end
end
