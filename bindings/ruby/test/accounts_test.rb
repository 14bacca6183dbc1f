# frozen_string_literal: true

require_relative "support/helper"

class AccountsTest < MempinTest
  TOOLS = %i[memory_write memory_read memory_list_recent memory_feedback memory_graph memory_stats memory_list_rooms
             vault_list memory_create_room memory_invite_to_room memory_join_room].freeze
  VAULT_KEY = "ab" * 32

  def test_two_accounts_share_a_room_through_all_eleven_tools
    ana, ben = %w[ana ben].map { local(account: _1, tools: TOOLS, vault_key: VAULT_KEY) }
    domain = share_a_room(ana, ben)
    use(ben, :memory_write, content: "Ships in May.", concepts: %w[may ship], domain:)
    read_and_rate(ana, domain)
    ana.put_secret(:shop, value: "hunter2")
    assert_equal([1, 0], [ana, ben].map { use(_1, :vault_list)["secrets"].size })
    use(ana, :memory_stats)
    assert_empty TOOLS - @used
  end

  def test_an_owner_manages_members
    ana, ben, room, invitation = invited
    ben.join_room(invitation.code)
    ben.leave_room(room.room_id)
    ben.join_room(invitation.code)
    assert_equal %w[ana ben], ana.list_members(room.room_id).map(&:account)
    ana.remove_member(room.room_id, account: "ben")
    assert_code("forbidden") { ben.recent(domain: room.address) }
  end

  def test_an_owner_closes_a_room
    ana, ben, room, invitation = invited
    ana.revoke_invite(invitation.invite_id)
    assert_predicate ana.list_invites(room.room_id).first, :revoked?
    error = assert_code("conflict") { ben.join_room(invitation.code) }
    refute_includes [error, invitation].inspect, invitation.code
    ana.archive_room(room.room_id)
    assert_code("forbidden") { ana.recent(domain: room.address) }
  end

  def test_the_vault_hides_values_and_nil_is_not_the_key_in_the_environment
    ENV["MEMPIN_VAULT_KEY"] = VAULT_KEY
    local.put_secret(:shop, value: "hunter2")
    secret = local.get_secret(:shop)
    assert_equal "hunter2", secret.value
    refute_match(/hunter2|#{VAULT_KEY}/o, [secret, local(vault_key: VAULT_KEY)].inspect)
    assert_code("missing_key") { local(vault_key: nil).get_secret(:shop) }
    assert_code("wrong_vault_key") { local(vault_key: "cd" * 32).get_secret(:shop) }
    assert_equal 1, local.delete_secret(:shop).erased
  ensure
    ENV.delete("MEMPIN_VAULT_KEY")
  end

  def test_corrections
    memory = local
    old = memory.write("Lives in Lyon.").id
    written = memory.write("In Porto.", supersedes: [old])
    assert_equal [old], written.superseded
    assert_equal written.id, memory.update(old, label: "Home").superseded_by
    assert_equal [1, 2], [memory.recent.size, memory.each_recent(include_superseded: true).count]
    assert_equal "indexing", memory.to_enum(:reindex).first.phase
  end

  def test_ratings_survive_an_export
    local.feedback([local.write("In Porto.").id], outcome: 1)
    copy = local(path: ":memory:")
    copy.import(items: local.export.to_a)
    assert_equal 1, copy.export.first.feedback.first["count"]
  end

  def test_an_export_that_leaves_out_another_account_says_so
    local(account: "ben").write("Likes tea")
    warnings = ["domain: 'ana'", ""].map { run_ruby("$stderr = $stdout; Mempin::Memory.new(#{_1}).export.to_a") }
    assert_empty warnings.first
    assert_match(/left out.*other accounts/, warnings.last)
  end

  private

  def use(memory, tool, **args)
    result = memory.call(tool, args, approved: true)
    refute_predicate result, :error?, result.text
    (@used ||= []) << tool
    result.structured_content
  end

  def share_a_room(owner, guest)
    room_id = use(owner, :memory_create_room, name: "Launch")["room_id"]
    use(guest, :memory_join_room, code: use(owner, :memory_invite_to_room, room_id:)["code"])
    use(guest, :memory_list_rooms)["rooms"].first["address"]
  end

  def read_and_rate(memory, domain)
    record = memory.recent(domain:).first
    assert_equal "ben", record.writer
    assert_includes use(memory, :memory_read, query: "ships", domain:).to_s, "in May"
    assert_includes use(memory, :memory_list_recent, domain:).to_s, "in May"
    assert_equal 1, use(memory, :memory_feedback, memory_ids: [record.id], outcome: 1, domain:)["updated_count"]
    assert_equal 1, use(memory, :memory_graph, seeds: ["may"], domain:)["edges"].size
  end

  def invited
    ana = local(account: "ana")
    room = ana.create_room("Launch")
    [ana, local(account: "ben"), room, ana.invite_to_room(room.room_id, max_uses: 3)]
  end
end
