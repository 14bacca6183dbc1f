# frozen_string_literal: true

require "active_support"
require "active_support/core_ext"
require "active_support/json"
require_relative "helper"

class ActiveSupportTest < MempinTest
  def test_its_own_types_cross
    memory = local(domain: "ana".html_safe)
    moment = Time.utc(2026, 3, 2, 8, 15, 0, 123_456).in_time_zone("Tokyo")
    id = memory.write("<b>&</b>".html_safe, timestamp: moment, metadata: { a: 1 }.with_indifferent_access).id
    assert_equal ["<b>&</b>", "2026-03-02T08:15:00.123456Z", { "a" => 1 }],
                 memory.get(id).to_h.values_at(:content, :timestamp, :metadata)
    assert_code("invalid_argument") { memory.search("b", limit: 5.days) }
  end

  def test_results_render_as_objects
    memory = local
    memory.write("tea")
    assert_equal "tea", JSON.parse({ hits: memory.search("tea") }.to_json).dig("hits", "items", 0, "content")
  end
end
