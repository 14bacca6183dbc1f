# frozen_string_literal: true

module Mempin
  # The core's spans, for a host that has set up OpenTelemetry. It is never required from here.
  module Tracing
    # What the API gives until an SDK is set up. By name, since not every release has both.
    IDLE = %w[OpenTelemetry::Internal::ProxyTracerProvider OpenTelemetry::Trace::TracerProvider].freeze

    class << self
      def on?
        defined?(::OpenTelemetry) && !IDLE.include?(::OpenTelemetry.tracer_provider.class.name)
      rescue StandardError
        false
      end

      # Makes the span of a call that has just ended, as a child of the caller's.
      def record(span, started)
        name, kind, attributes = span.values_at("name", "kind", "attributes")
        tracer = ::OpenTelemetry.tracer_provider.tracer("mempin")
        made = tracer.start_span(name, kind: kind.to_sym, attributes:, start_timestamp: started)
        made.status = ::OpenTelemetry::Trace::Status.error if attributes.key?("error.type")
        made.finish
      rescue StandardError
        nil
      end
    end
  end
  private_constant :Tracing
end
