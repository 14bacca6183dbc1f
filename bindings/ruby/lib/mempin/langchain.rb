# frozen_string_literal: true

require "langchain"
require_relative "recall"

module Mempin
  # Tools and recall for langchainrb's Assistant.
  module Langchain
    class << self
      # For the Assistant's `tools`. The model sees each tool's name behind the prefix `mempin__`.
      def tools(memory)
        schemas = Schemas.new(memory)
        # langchainrb asks the class, not the instance, what is on offer.
        [Class.new(Tool) { define_singleton_method(:function_schemas) { schemas } }.new(memory)]
      end

      # Has the assistant show the model what bears on the user's last message. Returns the assistant.
      def recall(assistant, memory, **options)
        assistant.instance_variable_set(:@mempin_recall, Recall.new(memory, **options))
        assistant.extend(Running)
      end
    end

    # One langchainrb tool, whose functions are all of the memory's tools.
    class Tool
      extend ::Langchain::ToolDefinition

      def self.tool_name = "mempin"

      def initialize(memory)
        @memory = memory
      end

      # The Assistant sends whatever name the model wrote, which must never reach a method of Object.
      def public_send(name, **args) = @memory.call(name.to_s, args).text
      alias send public_send
    end

    # The core's definitions, with symbol keys and prefixed names.
    class Schemas
      def initialize(memory)
        @memory = memory
      end

      # Ollama and Mistral get this format too, and `strict: false` is its default.
      def to_openai_format = defined(:openai_chat).map { _1.merge(function: prefixed(_1[:function].except(:strict))) }
      def to_anthropic_format = defined(:anthropic).map { prefixed(_1) }
      def to_google_gemini_format = defined(:gemini).flat_map { _1[:functionDeclarations] }.map { prefixed(_1) }

      private

      def defined(format) = JSON.parse(JSON.generate(@memory.provider_tools(format)), symbolize_names: true)
      def prefixed(function) = function.merge(name: "#{Tool.tool_name}__#{function[:name]}")
    end

    # The block is in the prompt only while the assistant runs, so it never piles up.
    module Running
      def run(...)
        answer = mempin_showing(@mempin_recall.block_for(mempin_turns)) { super(...) }
        @mempin_recall.capture(mempin_turns) if state == :completed
        answer
      end

      private

      # `instructions=` deletes every system message, so it serves only providers that have none.
      def mempin_showing(block, &)
        return yield unless block

        llm_adapter.support_system_message? ? mempin_as_message(block, &) : mempin_as_instructions(block, &)
      end

      def mempin_as_message(block)
        note = llm_adapter.build_message(role: "system", content: block)
        messages.insert(messages.take_while(&:system?).size, note)
        yield
      ensure
        messages.delete_if { _1.equal?(note) }
      end

      def mempin_as_instructions(block)
        own = instructions
        self.instructions = shown = [own, block].compact.join("\n\n")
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

    private_constant :Tool, :Schemas, :Running
  end
end
