# frozen_string_literal: true

require "langchain"
require_relative "recall"

module Mempin
  # Tools and recall for langchainrb's Assistant.
  module Langchain
    class << self
      # For the Assistant's `tools`. The model sees the names that the memory's instructions use.
      def tools(memory)
        memory.tools.map(&:name).map do |name|
          schemas = Schemas.new(memory, name)
          # langchainrb asks the class, not the instance, what is on offer.
          Class.new(Tool) do
            define_singleton_method(:tool_name) { name }
            define_singleton_method(:function_schemas) { schemas }
          end.new(memory)
        end
      end

      # Has the assistant show the model what bears on the user's last message. Returns the assistant.
      def recall(assistant, memory, **options)
        assistant.instance_variable_set(:@mempin_recall, Recall.new(memory, **options))
        assistant.llm_adapter.extend(Instructing) unless assistant.llm_adapter.support_system_message?
        assistant.extend(Running, Copying)
      end
    end

    # The Assistant reads a function's name as TOOL__METHOD. A name with no `__` is all tool, so
    # each of the memory's tools is one of these, and is sent no method's name.
    class Tool
      extend ::Langchain::ToolDefinition

      def initialize(memory)
        @memory = memory
      end

      # Whatever the model wrote after a `__` must never reach a method of Object.
      def public_send(method, **args) = @memory.call([self.class.tool_name, *method].join("__"), args).text
      alias send public_send
    end

    # The core's definition of one tool, with symbol keys.
    class Schemas
      def initialize(memory, name)
        @memory = memory
        @name = name
      end

      # Ollama and Mistral get this format too, and `strict: false` is its default.
      def to_openai_format
        own(defined(:openai_chat).map { _1[:function] }).map { { type: "function", function: _1.except(:strict) } }
      end

      def to_anthropic_format = own(defined(:anthropic))
      def to_google_gemini_format = own(defined(:gemini).flat_map { _1[:functionDeclarations] })

      private

      def defined(format) = JSON.parse(JSON.generate(@memory.provider_tools(format)), symbolize_names: true)
      def own(functions) = functions.select { _1[:name] == @name }
    end

    # langchainrb's adapter for Gemini sends the instructions only when there are tools.
    module Instructing
      def build_chat_params(instructions:, **) = { system: instructions }.compact.merge(super)
    end

    # The block is in the prompt only while the assistant runs, so it never piles up.
    module Running
      def run(...)
        answer = mempin_showing(@mempin_recall.block_for(mempin_turns)) { super(...) }
        @mempin_recall.capture(mempin_turns) if state == :completed
        answer
      end

      private

      # The original may be in the middle of a run, with its block in the prompt.
      def mempin_detach
        @messages = messages.reject { _1.equal?(@mempin_note) }
        @instructions = @mempin_own if @mempin_shown && instructions.equal?(@mempin_shown)
        @mempin_note = @mempin_shown = nil
      end

      # `instructions=` deletes every system message, so it serves only providers that have none.
      def mempin_showing(block, &)
        return yield unless block

        llm_adapter.support_system_message? ? mempin_as_message(block, &) : mempin_as_instructions(block, &)
      end

      def mempin_as_message(block)
        @mempin_note = note = llm_adapter.build_message(role: "system", content: block)
        messages.insert(messages.take_while(&:system?).size, note)
        yield
      ensure
        messages.delete_if { _1.equal?(note) }
      end

      def mempin_as_instructions(block)
        @mempin_own = own = instructions
        self.instructions = @mempin_shown = shown = [own, block].compact.join("\n\n")
        yield
      ensure
        self.instructions = own if instructions.equal?(shown)
      end

      def mempin_turns
        messages.filter_map do |message|
          role = { user: "user", llm: "assistant" }[message.standard_role]
          Recall::Turn.new(role, message.content.to_s) if role && Array(message.tool_calls).empty?
        end
      end
    end

    private_constant :Tool, :Schemas, :Instructing, :Running
  end
end
