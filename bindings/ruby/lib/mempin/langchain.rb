# frozen_string_literal: true

require "langchain"
require_relative "recall"
require_relative "stand_ins"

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

      # Has the assistant show the model the profile, and what bears on each message. Returns it.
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

    # Puts memory into the prompt, and keeps it append-only: docs/prompt.md.
    module Running
      def run(...)
        answer = mempin_showing(@mempin_recall.changes_for(mempin_turns)) { super(...) }
        @mempin_recall.capture(mempin_turns) { mempin_extract(_1[:messages]) } if state == :completed
        answer
      end

      private

      # The original may be in the middle of a run.
      def mempin_detach
        @messages = @mempin_stand_ins&.taken_out_of(messages) || messages.dup
        @instructions = @mempin_own if @mempin_shown && instructions.equal?(@mempin_shown)
        @mempin_stand_ins = @mempin_shown = nil
      end

      def mempin_showing(changes)
        @mempin_stand_ins = stand_ins = StandIns.new
        @mempin_own = own = instructions
        changes.blocks.each { |at, block| mempin_append(at, block) }
        mempin_add_profile(changes.profile) unless changes.profile.empty?
        yield
      ensure
        messages.replace(stand_ins.taken_out_of(messages))
        @instructions = own if @mempin_shown && instructions.equal?(@mempin_shown)
        @mempin_stand_ins = @mempin_shown = nil
      end

      def mempin_append(at, text)
        @mempin_stand_ins.replace(messages, at) { StandIns.set(_1, :content, "#{_1.content}\n\n#{text}") }
      end

      # Some providers have no system messages, and are sent the instructions apart.
      def mempin_add_profile(profile)
        leading = messages.take_while(&:system?).size
        if !llm_adapter.support_system_message?
          @instructions = @mempin_shown = [instructions, profile].compact.join("\n\n")
        elsif leading.zero?
          @mempin_stand_ins.prepend(messages, llm_adapter.build_message(role: "system", content: profile))
        else
          mempin_append(leading - 1, profile)
        end
      end

      def mempin_turns
        messages.map do |message|
          role = { user: "user", llm: "assistant", system: "system" }[message.standard_role]
          Recall::Turn.new(role && Array(message.tool_calls).empty? ? role : "tool", message.content.to_s)
        end
      end

      # An assistant of its own, with none of this one's tools.
      def mempin_extract((rules, *turns))
        helper = ::Langchain::Assistant.new(llm:, instructions: rules["content"])
        answers_as = messages.reverse_each.find { _1.standard_role == :llm }.role
        turns.each { helper.add_message(role: _1["role"] == "user" ? "user" : answers_as, content: _1["content"]) }
        helper.run.last.content
      end
    end

    private_constant :Tool, :Schemas, :Instructing, :Running
  end
end
