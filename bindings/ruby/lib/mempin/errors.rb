# frozen_string_literal: true

module Mempin
  # A refusal or a failed operation. docs/options.md and docs/operations.md list the codes.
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

  class InvalidInputError < Error; end
  class NotFoundError < Error; end
  class ConflictError < Error; end
  class LimitError < Error; end
  class UnsupportedError < Error; end
  class CancelledError < Error; end
  class DeadlineError < Error; end
  class ClosedError < Error; end
  class StoreError < Error; end
  class ServiceError < Error; end
  class AuthError < ServiceError; end
  class RateLimitError < ServiceError; end

  ERROR_CLASSES = {
    InvalidInputError => %w[invalid_request invalid_argument invalid_domain invalid_option too_large empty_tools
                            unknown_tool tool_not_allowed_with_domain missing_key placeholder_key unsendable_key
                            insecure_base_url wrong_vault_key],
    NotFoundError => %w[not_found],
    ConflictError => %w[conflict],
    LimitError => %w[limit_reached],
    UnsupportedError => %w[unsupported],
    CancelledError => %w[cancelled],
    DeadlineError => %w[timeout],
    ClosedError => %w[closed],
    StoreError => %w[store_full store_read_only store_foreign store_too_new store_corrupt store_unavailable],
    ServiceError => %w[service_error network_error unreadable_answer],
    AuthError => %w[unauthorized forbidden],
    RateLimitError => %w[rate_limited quota_exceeded]
  }.flat_map { |type, codes| codes.product([type]) }.to_h.freeze
  private_constant :ERROR_CLASSES
end
