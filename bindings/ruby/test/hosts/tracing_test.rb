# frozen_string_literal: true

require_relative "../support/helper"
require_relative "../support/real_gems"
RealGems.activate("opentelemetry-sdk")
require "opentelemetry/sdk"

class TracingTest < MempinTest
  SDK = OpenTelemetry::SDK::Trace

  def setup
    super
    @exporter = SDK::Export::InMemorySpanExporter.new
    OpenTelemetry.tracer_provider = @provider = SDK::TracerProvider.new
    @provider.add_span_processor(SDK::Export::SimpleSpanProcessor.new(@exporter))
  end

  def spans = @exporter.finished_spans

  def test_a_call_is_a_span_under_the_callers_and_holds_no_text
    memory = local(domain: "ana@example.com", trace_content: false)
    @provider.tracer("app").in_span("request") do
      memory.write("Likes oolong.")
      memory.call("memory_read", { query: "oolong" })
    end
    *ours, request = spans
    assert_equal(%w[create_memory search_memory].map { [_1, :internal, request.span_id, true] },
                 ours.map { [_1.name, _1.kind, _1.parent_span_id, _1.status.ok?] })
    refute_match(/oolong|ana@/, ours.map(&:attributes).inspect)
  end

  def test_a_failure_has_its_code_and_no_message
    memory = hosted(domain: "ana") { [401, { message: "oolong" }] }
    assert_code("unauthorized") { memory.search("oolong") }
    span = spans.first
    assert_equal [:client, false, "", "unauthorized"],
                 [span.kind, span.status.ok?, span.status.description, span.attributes["error.type"]]
  end

  def test_text_is_there_when_asked_for
    local(trace_content: true).search("oolong")
    assert_equal "oolong", spans.first.attributes["gen_ai.memory.query.text"]
  end

  def test_a_broken_provider_fails_no_call
    @provider.define_singleton_method(:tracer) { |*| raise IOError }
    assert_predicate local.write("Likes tea."), :stored?
  end

  def test_it_is_off_until_there_is_a_real_provider
    OpenTelemetry.tracer_provider = OpenTelemetry::Trace::TracerProvider.new
    refute_predicate Mempin.const_get(:Tracing), :on?
  end
end
