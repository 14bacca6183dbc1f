# Each error has a stable code. Python and Ruby raise the class that it is listed under.
errors:
  InvalidInputError:
    doc: An option or an argument was refused. The message names it.
    python_base: ValueError
    codes:
      invalid_option: An unknown option, a value of the wrong type or range, or a null `account`.
      invalid_domain: >-
        `domain` is null, blank or too long, holds NUL or broken Unicode, or is not the pinned one;
        or there is no pin where one is needed.
      empty_tools: "`tools` is empty."
      unknown_tool: The toolset has no such tool.
      tool_not_allowed_with_domain: A named tool cannot be confined to the pin.
      invalid_request: The request is not JSON, or not one of the shapes of the [C API](c-api.md).
      invalid_argument: The message names the argument.
      too_large: Over 1 MiB for a memory, 32 MiB for a request, or 64 levels of JSON.
      missing_key: A service or the vault has no key.
      placeholder_key: The key is one from an example.
      unsendable_key: The key has a character that a header cannot carry.
      insecure_base_url: It is no URL, holds credentials, or is plain `http` to another host.
      wrong_vault_key: The key does not open the secret.
  NotFoundError:
    doc: No such memory, room, key, secret, file or store.
    codes:
      not_found: No such memory, room, key, secret, file or store.
  ConflictError:
    doc: The store holds something that the call would contradict.
    codes:
      conflict: >-
        A `ref`, an imported id or an `idempotency_key` holds other content; a memory is already
        superseded; an invitation is spent.
  LimitError:
    doc: The domain is at `max_memories` or `max_bytes`.
    codes:
      limit_reached: The domain is at `max_memories` or `max_bytes`.
  UnsupportedError:
    doc: The backend lacks this operation, argument or tool.
    codes:
      unsupported: The backend lacks this operation, argument or tool.
  CancelledError:
    doc: The caller stopped it.
    only: [ruby]
    codes:
      cancelled: The caller stopped it.
  DeadlineError:
    doc: The call's time ran out.
    codes:
      timeout: "`deadline_ms` passed."
  ClosedError:
    doc: The memory was closed.
    codes:
      closed: The client was closed.
  StoreError:
    doc: The store could not be opened, read or written.
    codes:
      store_full: The disk or a quota is full.
      store_read_only: The file or its folder cannot be written.
      store_foreign: It is not a mempin store, and is left as it was.
      store_too_new: A later mempin wrote it. It is left as it was.
      store_corrupt: The store is damaged.
      store_unavailable: Any other failure to open, read or write it.
  ServiceError:
    doc: A hosted service failed, or could not be reached.
    codes:
      service_error: A 5xx or a redirect.
      network_error: No connection, no trusted one, or no answer.
      unreadable_answer: A success that is not the API's JSON, such as a proxy's page. Never taken for "nothing found".
  AuthError:
    doc: A key was refused; or the service, or the rules of rooms or keys, refused this use.
    base: ServiceError
    codes:
      unauthorized: A service or `check_key` refused the key.
      forbidden: A service, or the rules of rooms, keys or private domains, refused this use.
  RateLimitError:
    doc: Too many requests for now, or, unless `retryable`, a spent quota.
    base: ServiceError
    codes:
      rate_limited: Too many requests for now.
      quota_exceeded: Credit or a cap is spent, so waiting will not help.
  # These have no class of their own.
  Error:
    only: []
    codes:
      approval_required: >-
        A tool call needs [approval](security.md#approval). Like any tool's failure it is a result,
        whose code shows with [`raw`](c-api.md#requests).
      out_of_memory: >-
        The process ran out of memory or threads. It may have been making the answer, so a change
        may have been made.
      store_busy: >-
        Never a call's `code`, since the call waits. It is the `service_code` of a `timeout` that a
        locked or unreachable store caused.
