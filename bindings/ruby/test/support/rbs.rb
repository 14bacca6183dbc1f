# frozen_string_literal: true

# Checks each call of the running tests against the signatures.
require "rbs/test/setup"
require_relative "helper"

class RuntimeSignatureTest < MempinTest
  def test_a_call_against_the_signature_is_noticed
    assert_raises(RBS::Test::Tester::TypeError) { local.search("tea", limit: "4") }
  end
end
