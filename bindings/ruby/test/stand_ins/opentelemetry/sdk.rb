# frozen_string_literal: true

# What mempin and its test ask of OpenTelemetry's API and SDK.
module OpenTelemetry
  class << self
    attr_writer :tracer_provider

    def tracer_provider = @tracer_provider ||= Trace::TracerProvider.new
  end

  module Trace
    TracerProvider = Class.new
    Status = Struct.new(:code, :description) do
      def self.error(description = "") = new(2, description)
      def ok? = code != 2
    end
  end

  module SDK
    module Trace
      Span = Struct.new(:name, :kind, :attributes, :parent_span_id, :status, :processor) do
        def span_id = object_id
        def finish = processor.on_finish(self)
      end

      # It is its own tracer.
      class TracerProvider
        def add_span_processor(processor) = @processor = processor
        def tracer(_name) = self

        def start_span(name, kind: :internal, attributes: {}, start_timestamp: Time.now)
          raise TypeError, "not a span" unless [kind, start_timestamp] in [:internal | :client, Time]

          Span.new(name, kind, attributes, @current&.span_id, OpenTelemetry::Trace::Status.new(1, ""), @processor)
        end

        def in_span(name)
          @current = start_span(name)
          yield
        ensure
          @current.finish
          @current = nil
        end
      end

      module Export
        SimpleSpanProcessor = Struct.new(:exporter) do
          def on_finish(span) = exporter.finished_spans << span
        end

        class InMemorySpanExporter
          def finished_spans = @finished_spans ||= []
        end
      end
    end
  end
end
