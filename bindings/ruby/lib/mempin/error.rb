# frozen_string_literal: true

module Mempin
  # A refusal or a failed operation. docs/operations.md lists the codes.
  class Error < StandardError
    # The error of the class that its code belongs to. A code with no class is a plain Error.
    def self.of(code, message, details = {})
      ERROR_CLASSES.fetch(code, Error).new(message, code:, details:)
    end

    # Stable, for programs: "invalid_domain", "not_found", "closed" and so on.
    attr_reader :code

    def initialize(message = nil, code: nil, details: {})
      super(message)
      @code = code
      @details = details
    end

    def status = @details["status"]
    def request_id = @details["request_id"]
    def service_code = @details["service_code"]
    def service_message = @details["service_message"]

    # Whether the same request to a service may succeed later.
    def retryable = @details["retryable"] == true
    alias retryable? retryable

    # Whether a change may have been made all the same.
    def outcome_unknown? = @details["outcome_unknown"] == true
  end
end
