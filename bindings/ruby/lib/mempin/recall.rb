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
        *messages, answer = turns.map { screened(_1) }
        @memory.capture(messages, answer: answer[:text], **@limits.slice(:domain, :thread, :deadline_ms))
        learn(model) if @learn
      end
    end

    private

    def recall(turns)
      started = milliseconds
      context = @memory.context(messages: turns.map(&:to_h), **@limits)
      tell(@on_recall, recalled(context, milliseconds - started)) if @on_recall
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
    def screened(turn)
      return turn.to_h if !@before_capture || turn.text.empty? || !(turn.role in "user" | "assistant")

      text = @before_capture.call(turn.to_h)
      { role: turn.role, text: text.is_a?(String) ? text : "" }
    rescue StandardError => e
      refuse("`before_capture` raised #{e.class}, so nothing was stored")
    end

    def learn(model)
      scope = @limits.slice(:domain)
      Notices.later([@memory.__id__, scope]) do
        reporting(false, "extraction") { @memory.__send__(:learn, scope, model) }
      end
    end

    def reporting(required, work = "recall or capture")
      yield
    rescue CancelledError
      raise
    rescue Error => e
      tell(@on_error, e)
      raise e if required

      Warnings.once(format(FAILED, work, e.code)) unless @on_error
      nil
    end

    # A broken logger must not cost the user an answer.
    def tell(callback, news)
      callback&.call(news)
    rescue StandardError
      nil
    end

    def refuse(message) = raise(Error.of("invalid_option", message))
  end

  # Changed copies of a chat's messages, which stand in for them while the model is being asked. So
  # what memory adds is never persisted, and the application's own messages stay as they are.
  class StandIns
    # Most messages have no writers, and one that was made anew would lose some of its fields.
    def self.set(copy, field, value)
      return copy.public_send(:"#{field}=", value) if copy.respond_to?(:"#{field}=")

      copy.instance_variable_set(:"@#{field}", value)
    end

    def initialize
      @originals = {}.compare_by_identity
    end

    # The block changes the copy.
    def replace(messages, at, &)
      copy = messages[at].dup.tap(&)
      @originals[copy] = @originals.fetch(messages[at], messages[at])
      messages[at] = copy
    end

    def prepend(messages, message)
      @originals[message] = nil
      messages.unshift(message)
    end

    def taken_out_of(messages) = messages.filter_map { @originals.fetch(_1, _1) }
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
  private_constant :Recall, :StandIns, :Copying
end
