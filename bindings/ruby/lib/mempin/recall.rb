# frozen_string_literal: true

require "mempin"

module Mempin
  # Recall and capture around a framework's model calls. See docs/recall.md.
  class Recall
    # What the adapters pass around, one for each message: a role and the text without attachments.
    # The role is "user", "assistant", "system" or, for a call to a tool and its result, "tool".
    Turn = Struct.new(:role, :text)

    # What a model call changes: text to add to the messages at these places, and the first place
    # whose reasoning may stay.
    Changes = Struct.new(:profile, :blocks, :reasoning_from)

    DEGRADED = "recall may miss memories, since the embedder failed or some have no vector; " \
               "`check` says which, and `reindex` adds the vectors"
    # With the code alone, since a service's own words may quote a memory.
    FAILED = "%s failed (%s), and the chat went on without it; `on_error` is told of each failure"
    CALLBACKS = %i[on_error on_recall before_capture].freeze
    FLAGS = %i[required capture learn].freeze

    def initialize(memory, **options)
      @memory = memory
      @on_error, @on_recall, @before_capture, @required, @capture, @learn = options.values_at(*CALLBACKS, *FLAGS)
      @limits = options.except(*CALLBACKS, *FLAGS)
      options.slice(*CALLBACKS).compact.each do |name, callback|
        refuse("`#{name}` must respond to `call`") unless callback.respond_to?(:call)
      end
      FLAGS.each { refuse("`#{_1}` must be true or false") unless options.fetch(_1, false) in true | false }
      admit
    end

    # After a failure the earlier blocks are missing, so the reasoning on them no longer holds.
    def changes_for(turns)
      return Changes.new("", {}, 0) if turns.none? { _1.role == "user" }

      context = reporting(@required) { recall(turns) }
      return Changes.new("", {}, turns.size) unless context

      Warnings.once(DEGRADED) if context.degraded?
      Changes.new(context.profile, blocks_of(context), context.reasoning_from || 0)
    end

    # Stores the user's newest turns and the answer, if the turns end in one. The block asks the
    # chat's model, for `learn`.
    def capture(turns, &model)
      return unless (@capture || @learn) && turns.last&.role == "assistant"

      reporting(false) do
        *messages, answer = turns.map { apply_before_capture(_1) }
        @memory.capture(messages, answer: answer[:text], **@limits.slice(:domain, :thread, :deadline_ms))
        learn(model) if @learn
      end
    end

    private

    def recall(turns)
      started = milliseconds
      context = @memory.context(messages: turns.map(&:to_h), **@limits)
      notify(@on_recall, recalled(context, milliseconds - started)) if @on_recall
      context
    end

    def milliseconds = Process.clock_gettime(Process::CLOCK_MONOTONIC, :float_millisecond)

    def recalled(context, took) = Recalled.new(context.to_h.slice(:query, :lines, :profile_lines).merge(ms: took))

    def blocks_of(context)
      blocks = context.earlier.to_h { [_1.index, _1.text] }
      context.text.empty? ? blocks : blocks.merge(context.message_index => context.text)
    end

    # Refuses a bad limit now, since a model call goes on after a failure.
    def admit
      %w[query messages].each do |name|
        refuse("`#{name}` is no option: it comes from the chat") if @limits.key?(name.to_sym) || @limits.key?(name)
      end
      @memory.__send__(:check_as_options, :context, @limits)
      @memory.__send__(:check_as_options, :extract, @limits.slice(:domain).merge(host: true)) if @learn
    end

    # A turn with no words keeps its place in the thread, and is not stored.
    def apply_before_capture(turn)
      return turn.to_h if !@before_capture || turn.text.empty? || !(turn.role in "user" | "assistant")

      text = @before_capture.call(turn.to_h)
      { role: turn.role, text: text.is_a?(String) ? text : "" }
    rescue StandardError => e
      refuse("`before_capture` raised #{e.class}, so nothing was stored")
    end

    def learn(model)
      scope = @limits.slice(:domain)
      Notices.later([@memory.__id__, scope], again: true) do
        reporting(false, "extraction") { @memory.__send__(:learn, scope, model) }
      end
    end

    def reporting(required, work = "recall or capture")
      yield
    rescue CancelledError
      raise
    rescue Error => e
      notify(@on_error, e)
      raise e if required

      Warnings.once(format(FAILED, work, e.code)) unless @on_error
      nil
    end

    # A broken logger must not cost the user an answer.
    def notify(callback, argument)
      callback&.call(argument)
    rescue StandardError
      nil
    end

    def refuse(message) = raise(Error.of("invalid_option", message))
  end
  private_constant :Recall
end
