# frozen_string_literal: true

require "ruby_llm"
require_relative "recall"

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

      # Has the chat show the model what bears on the user's last message. Returns the chat.
      def recall(chat, memory, **options)
        unless chat.messages.instance_of?(Array)
          raise Error.of("invalid_argument", "`chat` must be a RubyLLM::Chat; for a Rails record, pass its `to_llm`")
        end

        chat.instance_variable_set(:@mempin_recall, Recall.new(memory, **options))
        # On 1.x, the copies of one chat share its list, and would see each other's blocks in it.
        chat.instance_variable_set(:@messages, chat.messages.dup)
        chat.extend(Completing, Copying)
        chat.respond_to?(:generate) ? chat.extend(Generating) : chat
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

    # The block is a system message only while the model is being asked. So it never piles up, is
    # never persisted, and leaves the application's own instructions alone.
    module Completing
      def complete(...) = mempin_recalling { super(...) }

      private

      # 1.x calls `complete` again after each round of tools, and the outer call's block then serves.
      def mempin_recalling(&)
        return yield if @mempin_recalling

        begin
          @mempin_recalling = true
          answer = mempin_showing(@mempin_recall.block_for(mempin_turns), &)
          @mempin_recall.capture(mempin_turns) if mempin_answered?
          answer
        ensure
          @mempin_recalling = false
        end
      end

      # The original may be in the middle of a request, with its block among the messages.
      def mempin_detach
        @messages = messages.reject { @mempin_block && _1.role == :system && _1.content == @mempin_block }
        @mempin_recalling = @mempin_block = nil
      end

      def mempin_showing(block)
        return yield unless block

        begin
          @mempin_block = block
          note = ::RubyLLM::Message.new(role: :system, content: block)
          messages.insert(messages.take_while { _1.role == :system }.size, note)
          yield
        ensure
          messages.delete_if { _1.equal?(note) }
          @mempin_block = nil
        end
      end

      def mempin_answered? = messages.last&.role == :assistant && !messages.last.tool_call?

      def mempin_turns
        messages.filter_map do |message|
          next if message.tool_call? || !(message.role in :user | :assistant)

          text = message.content.respond_to?(:text) ? message.content.text : message.content
          Recall::Turn.new(message.role.name, text.is_a?(String) ? text : "")
        end
      end
    end

    # 2.x can also be driven one request at a time.
    module Generating
      def generate(...) = mempin_recalling { super(...) }
    end

    private_constant :Tool, :Completing, :Generating
  end
end
