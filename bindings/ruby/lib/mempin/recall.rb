# frozen_string_literal: true

require "mempin"

module Mempin
  # Recall and capture around a framework's model calls. See docs/recall.md.
  class Recall
    # What the adapters pass around: a role, "user" or "assistant", and the text without attachments.
    Turn = Struct.new(:role, :text)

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

      text = reporting(@required) { @memory.context(query, **@limits).text }
      text unless text&.empty?
    end

    # Stores the newest user turn and the answer, if the turns end in one.
    def capture(turns)
      return unless @capture && turns.last&.role == "assistant"

      *messages, answer = turns
      reporting(false) do
        @memory.capture(messages.map(&:to_h), answer: answer.text, **@limits.slice(:domain, :deadline_ms))
      end
    end

    private

    # Refuses a bad limit now, since a failure during a model call may go unseen.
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
    end

    # A broken logger must not cost the user an answer.
    def report(error)
      @on_error&.call(error)
    rescue StandardError
      nil
    end

    def refuse(message) = raise(Error.of("invalid_option", message))
  end
  private_constant :Recall
end
