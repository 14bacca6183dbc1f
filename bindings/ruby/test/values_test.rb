# frozen_string_literal: true

require "bigdecimal"
require "pathname"
require_relative "support/helper"

class ValuesTest < MempinTest
  def stored(content = "x", **fields) = local(path: ":memory:").then { _1.get(_1.write(content, **fields).id) }

  def test_a_missing_user_id_never_drops_the_pin
    [nil, "", " ", false, 1.5, Object.new, [], Struct.new(:id).new(1)].each do |domain|
      assert_code("invalid_domain") { local(domain:) }
      assert_raises(Mempin::InvalidInputError, domain.inspect) { local.search("tea", domain:) }
    end
  end

  def test_a_missing_tenant_is_refused
    assert_match(/`account`/, assert_code("invalid_option") { local(account: nil) }.message)
    assert_code("invalid_option") { Mempin::Memory.open(path: @path, "account" => nil) { flunk } }
  end

  def test_inspect_shows_where_the_memories_are_and_no_url_or_key
    assert_equal %(#<Mempin::Memory backend="local" path="#{Dir.pwd}/a.db" domain="7">),
                 local(path: "a.db", domain: 7).inspect
    assert_equal %(#<Mempin::Memory backend="postgres">),
                 Mempin::Memory.new(backend: :postgres, url: "postgres://a:b@unused.invalid/c").inspect
    assert_equal %(#<Mempin::Memory backend="mnemoverse">), hosted.inspect
  end

  def test_a_domain_is_never_repaired
    ["a\xFF", "a\0b", "a\xED\xA0\xBC", "\xED\xA0\xBC\xED\xBD\xB5", "\x81".dup.force_encoding("Windows-1252")]
      .each { |domain| assert_code("invalid_domain") { local(domain:) } }
  end

  def test_domains_that_are_one
    [[7, "7"], [0, "0"], [:ana, "ana"], [2**70, (2**70).to_s], ["é".encode("ISO-8859-1"), "é"], ["é".b, "é"]]
      .each { |given, text| assert_equal text, stored(domain: given).domain }
  end

  def test_an_item_may_have_a_domain_beyond_64_bits
    memory = local(path: ":memory:")
    memory.write_many([{ content: "x", domain: 2**70 }])
    assert_equal [(2**70).to_s], memory.recent(domain: 2**70).map(&:domain)
  end

  def test_text_comes_back_as_utf8
    text = "請求書 \"quoted\" \\ \n end"
    [text, text.b, text.dup.force_encoding("US-ASCII"), text.encode("UTF-16LE"), text.encode("EUC-JP")].each do |given|
      encoding = given.encoding
      content = stored(given).content
      assert_equal [text, Encoding::UTF_8, encoding], [content, content.encoding, given.encoding]
    end
  end

  def test_half_a_surrogate_pair_is_left_to_the_core
    assert_equal "\uFFFD gift \"\uFFFD", stored("\xED\xA0\xBC gift \"\xED\xB0\x80").content
  end

  def test_invalid_bytes_are_refused_by_name
    ["a\xFFb", "caf\xE9".b, "\xD8".dup.force_encoding("UTF-16BE")].each do |content|
      assert_match(/`content` .*UTF-8/, assert_code("invalid_argument") { stored(content) }.message)
    end
  end

  def test_times
    { Time.new(2026, 3, 2, 9, 15, 0.123456r, "+01:00") => "2026-03-02T08:15:00.123456Z",
      DateTime.new(2026, 3, 2, 9, 15, 0.123456r, "+01:00") => "2026-03-02T08:15:00.123456Z",
      Date.new(2026, 3, 2) => "2026-03-02T00:00:00Z" }.each do |timestamp, text|
      record = stored(timestamp:)
      assert_equal [Time.iso8601(text), true, text], [record.timestamp, record.timestamp.utc?, record[:timestamp]]
    end
  end

  def test_metadata_keeps_its_values
    exact = { "max" => (2**63) - 1, "min" => -(2**63), "tiny" => 1e-20, "sum" => 0.1 + 0.2, "json_class" => "String",
              "list" => [nil, true, false, { "a" => [] }] }
    assert_equal exact, stored(metadata: exact).metadata
    assert_equal({ "path" => "a/b", "kind" => "note" },
                 stored(metadata: { path: Pathname("a/b"), kind: :note }).metadata)
  end

  def test_nothing_silently_becomes_another_value
    cycle = [].tap { _1 << _1 }
    [Float::NAN, Float::INFINITY, 1r / 3, BigDecimal("1.5"), Object.new, 1..2, $stdin, cycle, { 1 => 2 },
     { a: 1, "a" => 2 }, 2**63, { domain: 2**63 }].each do |value|
      assert_match(/`metadata`/, assert_code("invalid_argument") { stored(metadata: { value: }) }.message)
    end
  end

  def test_stray_arguments_are_refused
    assert_raises(ArgumentError) { local.erase("ana") }
    assert_raises(ArgumentError) { local.search("tea", { domain: "ana" }) }
    assert_raises(ArgumentError) { local.search("tea", query: "coffee") }
    assert_code("invalid_argument") { local.search("tea", domian: "ana") }
    assert_code("invalid_argument") { local.call("memory_read", {}, approved: "false") }
    [{ domian: "ana" }, { approve: true }, { fetch: true }].each do |options|
      assert_raises(Mempin::InvalidInputError) { local(**options) }
    end
  end

  def test_a_key_that_cannot_be_sent_is_in_no_error
    ["#{KEY}\xFF", "#{KEY}\n.", "#{KEY}\x81".dup.force_encoding("Windows-1252"), [KEY]].each do |api_key|
      error = assert_raises(Mempin::InvalidInputError) { hosted(api_key:) { :hang } }
      assert_nil error.cause
      refute_includes error.full_message, KEY
    end
  end
end
