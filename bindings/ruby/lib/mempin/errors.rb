# frozen_string_literal: true

# Generated from core/spec by scripts/generate. Do not edit.

require_relative "error"

module Mempin
  # An option or an argument was refused. The message names it.
  class InvalidInputError < Error; end
  # No such memory, room, key, secret, file or store.
  class NotFoundError < Error; end
  # The store holds something that the call would contradict.
  class ConflictError < Error; end
  # The domain is at `max_memories` or `max_bytes`.
  class LimitError < Error; end
  # The backend lacks this operation, argument or tool.
  class UnsupportedError < Error; end
  # The caller stopped it.
  class CancelledError < Error; end
  # The call's time ran out.
  class DeadlineError < Error; end
  # The memory was closed.
  class ClosedError < Error; end
  # The store could not be opened, read or written.
  class StoreError < Error; end
  # A hosted service failed, or could not be reached.
  class ServiceError < Error; end
  # A key was refused; or the service, or the rules of rooms or keys, refused this use.
  class AuthError < ServiceError; end
  # Too many requests for now, or, unless `retryable`, a spent quota.
  class RateLimitError < ServiceError; end

  ERROR_CLASSES = {
    "invalid_option" => InvalidInputError,
    "invalid_domain" => InvalidInputError,
    "empty_tools" => InvalidInputError,
    "unknown_tool" => InvalidInputError,
    "tool_not_allowed_with_domain" => InvalidInputError,
    "invalid_request" => InvalidInputError,
    "invalid_argument" => InvalidInputError,
    "too_large" => InvalidInputError,
    "missing_key" => InvalidInputError,
    "placeholder_key" => InvalidInputError,
    "unsendable_key" => InvalidInputError,
    "insecure_base_url" => InvalidInputError,
    "wrong_vault_key" => InvalidInputError,
    "not_found" => NotFoundError,
    "conflict" => ConflictError,
    "limit_reached" => LimitError,
    "unsupported" => UnsupportedError,
    "cancelled" => CancelledError,
    "timeout" => DeadlineError,
    "closed" => ClosedError,
    "store_full" => StoreError,
    "store_read_only" => StoreError,
    "store_foreign" => StoreError,
    "store_too_new" => StoreError,
    "store_corrupt" => StoreError,
    "store_unavailable" => StoreError,
    "service_error" => ServiceError,
    "network_error" => ServiceError,
    "unreadable_answer" => ServiceError,
    "unauthorized" => AuthError,
    "forbidden" => AuthError,
    "rate_limited" => RateLimitError,
    "quota_exceeded" => RateLimitError
  }.freeze
  private_constant :ERROR_CLASSES
end
