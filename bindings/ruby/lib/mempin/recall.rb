# frozen_string_literal: true

require "mempin"

module Mempin
  # Recall and capture around a framework's model calls. See docs/recall.md.
  class Recall
    # What the adapters pass around: a role, "user" or "assistant", and the text without attachments.
    Turn = Struct.new(:role, :text)

    DEGRADED = "recall may miss memories, since the embedder failed or some have no vector; " \
               "`check` says which, and `reindex` adds the vectors"
    # With the code alone, since a service's own words may quote a memory.
    FAILED = "recall or capture failed (%s), and the chat went on without it; `on_error` is told of each failure"

    def initialize(memory, on_error: nil, required: false, capture: false, **limits)
      refuse("`on_error` must respond to `call`") unless on_error.nil? || on_error.respond_to?(:call)
      refuse("`required` and `capture` must be true or false") unless [required, capture].all? { _1 in true | false }
      admit(memory, limits)
      @memory = memory
      @on_error = on_error
      @required = required
      @capture = capture
      @limits = limits
    end

    # The block for the newest user turn, or nil.
    def block_for(turns)
      query = turns.reverse_each.find { _1.role == "user" }&.text
      return if query.nil? || query.empty?

      context = reporting(@required) { @memory.context(query, **@limits) }
      return unless context

      Warnings.once(DEGRADED) if context.degraded?
      context.text unless context.text.empty?
    end

    # Stores the user's newest turns and the answer, if the turns end in one.
    def capture(turns)
      return unless @capture && turns.last&.role == "assistant"

      *messages, answer = turns
      reporting(false) do
        @memory.capture(messages.map(&:to_h), answer: answer.text, **@limits.slice(:domain, :thread, :deadline_ms))
      end
    end

    private

    # Refuses a bad limit now, since a model call goes on after a failure.
    def admit(memory, limits)
      refuse("`query` is no option: it is the user's last message") if limits.key?(:query) || limits.key?("query")
      memory.__send__(:check_as_options, :context, limits)
    end

    def reporting(required)
      yield
    rescue CancelledError
      raise
    rescue Error => e
      report(e)
      raise e if required

      Warnings.once(format(FAILED, e.code)) unless @on_error
      nil
    end

    # A broken logger must not cost the user an answer.
    def report(error)
      @on_error&.call(error)
    rescue StandardError
      nil
    end

    def refuse(message) = raise(Error.of("invalid_option", message))
  end

  # For a chat that has recall. A copy gets recall of its own, through the chat's `mempin_detach`.
  module Copying
    # Object#dup keeps instance variables, but drops the modules that use them.
    def dup
      modules = singleton_class.included_modules - self.class.included_modules
      super.extend(*modules.select { _1.name&.start_with?("Mempin::") }).tap { _1.__send__(:mempin_detach) }
    end

    private

    def initialize_clone(...)
      super
      mempin_detach
    end
  end
  private_constant :Recall, :Copying
end
