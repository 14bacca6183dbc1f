# frozen_string_literal: true

require "ruby_llm"
require_relative "recall"
require_relative "stand_ins"

module Mempin
  # Tools and recall for RubyLLM 1.9 and later, and 2.x.
  module RubyLLM
    class << self
      # For `chat.with_tools`. The memory's `approve` decides a call that needs approval. Without
      # one, on 2.x the call waits for `chat.approve` or, given a block, for that to return true or
      # false for the ToolCall rather than nil.
      def tools(memory, &resolver)
        if resolver && !::RubyLLM::Tool.method_defined?(:approval_resolver)
          raise Error.of("unsupported", "RubyLLM 1.x has no approval step; give the memory an `approve` callback")
        end

        may_hold = !memory.__send__(:approver?)
        if resolver && !may_hold
          raise Error.of("invalid_argument", "the memory's `approve` callback decides; give that or a block, not both")
        end

        memory.tools.map { Tool.new(memory, _1, resolver, may_hold) }
      end

      # Has the chat show the model the profile, and what bears on each message. Returns the chat.
      def recall(chat, memory, **options)
        unless chat.messages.instance_of?(Array)
          raise Error.of("invalid_argument", "`chat` must be a RubyLLM::Chat; for a Rails record, pass its `to_llm`")
        end

        chat.instance_variable_set(:@mempin_recall, Recall.new(memory, **options))
        # On 1.x, the copies of one chat share its list, and would see each other's blocks in it.
        chat.instance_variable_set(:@messages, chat.messages.dup)
        chat.extend(chat.respond_to?(:generate) ? Generating : Completing, Prompting, Copying)
      end
    end

    # A subclass, so that what a later RubyLLM asks of every tool has its default.
    class Tool < ::RubyLLM::Tool
      def initialize(memory, definition, resolver, may_hold)
        super()
        @memory = memory
        @definition = definition
        @resolver = resolver
        @may_hold = may_hold
        @held = ObjectSpace::WeakMap.new
        @holds_every_call = false
      end

      def name = @definition.name
      def description = @definition.description
      def parameters_schema = @definition.input_schema
      alias params_schema parameters_schema

      # A host that is told true runs the call only once it is approved, so that is remembered.
      # 2.0 does not say which call it means, and then holds every call of the tool.
      def requires_approval?(tool_call = nil)
        return false unless @may_hold
        return @holds_every_call = @memory.may_need_approval?(name) unless tool_call

        @held[tool_call] = needs_approval?(tool_call)
      end

      def approval_resolver
        ->(tool_call) { needs_approval?(tool_call) ? decision_on(tool_call) : true } if @resolver
      end

      # 1.x passes a Hash, and 2.x keywords.
      def call(args = nil, tool_call: nil, **keywords)
        @memory.call(name, args || keywords, approved: approval_of(tool_call)).text
      end

      private

      def needs_approval?(tool_call) = @memory.needs_approval?(name, tool_call.arguments)

      def decision_on(tool_call) = @resolver.call(tool_call)&.equal?(true)

      # Nil leaves it to the memory's `approve`, and without one the core refuses.
      def approval_of(tool_call)
        return unless tool_call && needs_approval?(tool_call)
        return decision_on(tool_call) == true if @resolver

        true if @holds_every_call || @held[tool_call]
      end
    end

    # Changes to a copy of a Message.
    module Editing
      module_function

      def append(message, text)
        content = message.content
        if content.respond_to?(:attachments) # 1.x keeps a message's files with its text.
          content = content.dup.tap { StandIns.set(_1, :text, [*content.text, text].join("\n\n")) }
        elsif content.nil? || content.is_a?(String)
          content = [*content, text].join("\n\n")
        end
        StandIns.set(message, :content, content)
      end

      def drop_reasoning(message)
        %i[thinking raw_reasoning raw_content].each { StandIns.set(message, _1, nil) }
      end
    end

    # Puts memory into the prompt, and keeps it append-only: docs/prompt.md.
    module Prompting
      private

      # 1.x calls `complete` again after each round of tools, and the outer call's prompt then serves.
      def mempin_recalling(&)
        return yield if @mempin_stand_ins

        answer = mempin_showing(@mempin_recall.changes_for(mempin_turns), &)
        @mempin_recall.capture(mempin_turns, &mempin_extractor)
        answer
      end

      # The original may be in the middle of a request. 2.x has copied its messages by now.
      def mempin_detach
        @messages = @mempin_stand_ins ? @mempin_stand_ins.taken_out_of(@mempin_live).map(&:dup) : messages.dup
        @mempin_stand_ins = @mempin_live = nil
      end

      def mempin_showing(changes)
        @mempin_stand_ins = stand_ins = StandIns.new
        @mempin_live = messages
        changes.blocks.each { |at, block| stand_ins.replace(messages, at) { Editing.append(_1, block) } }
        mempin_drop_reasoning(changes.reasoning_from)
        mempin_add_profile(changes.profile) unless changes.profile.empty?
        yield
      ensure
        messages.replace(stand_ins.taken_out_of(messages))
        @mempin_stand_ins = @mempin_live = nil
      end

      def mempin_drop_reasoning(count)
        messages.first(count).each_with_index do |message, at|
          @mempin_stand_ins.replace(messages, at) { Editing.drop_reasoning(_1) } if message.role == :assistant
        end
      end

      # Instructions that were given late are not at the start, and a provider joins them all.
      def mempin_add_profile(profile)
        at = messages.rindex { _1.role == :system }
        return @mempin_stand_ins.replace(messages, at) { Editing.append(_1, profile) } if at

        @mempin_stand_ins.prepend(messages, ::RubyLLM::Message.new(role: :system, content: profile))
      end

      def mempin_turns
        messages.map do |message|
          text = message.content.respond_to?(:text) ? message.content.text : message.content
          Recall::Turn.new(message.tool_call? ? "tool" : message.role.name, text.is_a?(String) ? text : "")
        end
      end

      # A chat of its own, with none of this one's tools, instructions or callbacks.
      def mempin_extractor
        lambda do |request|
          chat = ::RubyLLM::Chat.new(model: model.id, provider: model.provider, assume_model_exists: true,
                                     context: @context)
          request[:messages].each { chat.add_message(role: _1["role"].to_sym, content: _1["content"]) }
          chat.complete.content
        end
      end
    end

    module Completing
      def complete(...) = mempin_recalling { super(...) }
    end

    # On 2.x each request recalls, since a queued message may join in the middle of `complete`.
    module Generating
      def generate(...) = mempin_recalling { super(...) }
    end

    private_constant :Tool, :Editing, :Prompting, :Completing, :Generating
  end
end
