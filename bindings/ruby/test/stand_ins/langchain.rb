# frozen_string_literal: true

# What langchainrb's Assistant asks of a tool, with a script in place of the model.
module Langchain
  module ToolDefinition
    def tool_name = name.downcase
  end

  Message = Struct.new(:role, :content, :call, keyword_init: true) do
    def tool_calls = [call].compact
    def system? = role == "system"
    def standard_role = role == "assistant" ? :llm : role.to_sym
  end

  # A provider, which is also its own adapter. `format` is openai, anthropic or google_gemini.
  LLM = Struct.new(:format, :script) do
    def support_system_message? = format == :openai

    def build_message(role:, **fields)
      raise ArgumentError, "no such role" if role == "system" && !support_system_message?

      Message.new(role:, **fields)
    end

    # Gemini's adapter passes the instructions on only together with tools.
    def build_chat_params(instructions:, messages:, tools:)
      is_sent = instructions && (format == :anthropic || (format == :google_gemini && tools.any?))
      is_sent ? { messages:, system: instructions } : { messages: }
    end

    def names_of(tool)
      schemas = tool.class.function_schemas.public_send("to_#{format}_format")
      functions = format == :openai ? schemas.map { _1.fetch(:function) } : schemas
      key = { openai: :parameters, anthropic: :input_schema, google_gemini: :parametersJsonSchema }.fetch(format)
      functions.each { _1.fetch(key).fetch(:properties) }.map { _1.fetch(:name) }
    end
  end

  class Assistant
    # `prompts` has the texts of each request, and `offered` the functions' names.
    attr_reader :messages, :instructions, :llm_adapter, :state, :prompts, :offered

    def initialize(llm:, tools: [], instructions: nil)
      raise ArgumentError, "not tools" unless tools.is_a?(Array) && tools.all? { _1.class.is_a?(ToolDefinition) }

      @llm_adapter = llm
      @tools = tools
      @offered = tools.flat_map { llm.names_of(_1) }
      @messages = []
      @prompts = []
      self.instructions = instructions
    end

    def llm = llm_adapter

    def instructions=(content)
      @instructions = content
      return unless llm_adapter.support_system_message?

      messages.delete_if(&:system?)
      messages.unshift(llm_adapter.build_message(role: "system", content:)) if content
    end

    def add_message(role: "user", **fields) = messages << llm_adapter.build_message(role:, **fields)

    def add_message_and_run!(content:)
      add_message(content:)
      run(auto_tool_execution: true)
    end

    def run(auto_tool_execution: false)
      execute(*messages.last.call) while request.last.call && auto_tool_execution
      @state = messages.last.call ? :requires_action : :completed
      messages
    end

    private

    def request
      params = llm_adapter.build_chat_params(instructions:, messages:, tools: @tools)
      prompts << [*params[:system], *params[:messages].filter_map(&:content)]
      step = llm_adapter.script.shift || "Done."
      step = step.call if step.is_a?(Proc)
      raise step if step.is_a?(Exception)

      add_message(role: "assistant", **(step.is_a?(String) ? { content: step } : { call: step }))
    end

    # Some releases use `send`, and later ones `public_send`.
    def execute(function, args, sender = :public_send)
      tool_name, method = function.split("__")
      tool = @tools.find { _1.class.tool_name == tool_name } or raise ArgumentError, "no such tool"
      content = tool.__send__(sender, method, **args)
      raise TypeError, "a tool must give a String" unless content.is_a?(String)

      add_message(role: "tool", content:)
    end
  end
end
