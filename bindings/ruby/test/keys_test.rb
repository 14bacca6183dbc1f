# frozen_string_literal: true

require_relative "support/helper"

class KeysTest < MempinTest
  def test_a_key_names_its_holder
    created = local(account: "ana").create_key(domain: 7, max_memories: 5)
    assert_equal({ id: created.id, account: "ana", domain: "7", max_memories: 5 }, local.check_key(created.key).to_h)
    assert_nil local.check_key(local.create_key.key).domain
    assert_code("invalid_domain") { local.create_key(domain: "") }
    assert_code("unauthorized") { local.check_key(nil) }
  end

  def test_a_revoked_key_is_listed_and_refused
    created = local(account: "ana").create_key(label: "laptop")
    local.revoke_key(created.id, all_accounts: true)
    assert_equal([["laptop", true]], local.list_keys(all_accounts: true).map { [_1.label, _1.revoked?] })
    error = assert_code("unauthorized") { local.check_key(created.key) }
    assert_equal "revoked_key", error.service_code
    refute_includes error.full_message, created.key
  end

  def test_a_log_does_not_show_the_key
    created = local.create_key
    printed, = capture_io { pp created }
    assert_includes printed, "key=[hidden]"
    refute_includes "#{printed} #{created} #{[created]}", created.key
    assert_equal created.key, created.to_h[:key]
  end
end
