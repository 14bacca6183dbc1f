# frozen_string_literal: true

require_relative "real_gems"
require_relative "service"

# One way to hold a chat in each framework, real or not. A script is the model's replies in order:
# an answer's text, or a tool's name and arguments. `prompts` has each message of each request.
module Hosts
  # The real gems' model: OpenAI's chat completions, on loopback.
  class Model
    attr_reader :prompts

    def initialize(script)
      @prompts = []
      @service = Service.new do |_path, body|
        @prompts << body.fetch("messages").map { JSON.generate(_1) }
        { id: "1", model: "scripted", choices: [{ index: 0, **choice(script.shift) }],
          usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 } }
      end
    end

    def url = "#{@service.url}/v1"
    def stop = @service.stop

    private

    def choice(step)
      return { message: { role: "assistant", content: step }, finish_reason: "stop" } if step.is_a?(String)

      function = { name: step.first, arguments: JSON.generate(step.last) }
      calls = [{ id: "call_#{prompts.size}", type: "function", function: }]
      { message: { role: "assistant", content: nil, tool_calls: calls }, finish_reason: "tool_calls" }
    end
  end

  class Host
    attr_reader :chat

    def prompts = @model&.prompts || chat.prompts.map { _1.map(&:inspect) }
    def history = chat.messages.map(&:content)
    def stop = @model&.stop
  end

  class RubyLLMChat < Host
    IS_REAL = RealGems.activate("ruby_llm")
    require "ruby_llm"

    def initialize(memory, script)
      super()
      @chat = IS_REAL ? real(script) : stand_in(script)
      chat.with_instructions("Be brief.").with_tools(*Mempin::RubyLLM.tools(memory))
    end

    def recall(...) = tap { Mempin::RubyLLM.recall(chat, ...) }
    def say(text) = chat.ask(text).content

    private

    # Ollama's is the provider that speaks chat completions in every release.
    def real(script)
      @model = Model.new(script)
      context = RubyLLM.context { _1.ollama_api_base = @model.url }
      context.chat(model: "scripted", provider: :ollama, assume_model_exists: true)
    end

    def stand_in(script) = RubyLLM.chat(*script.map { _1.is_a?(String) ? _1 : RubyLLM::ToolCall.new("call_1", *_1) })
  end

  class LangchainAssistant < Host
    IS_REAL = RealGems.activate("langchainrb", "ruby-openai")
    require "langchain"
    require "openai" if IS_REAL

    def initialize(memory, script)
      super()
      llm = IS_REAL ? real(script) : Langchain::LLM.new(:openai, script)
      @chat = Langchain::Assistant.new(llm:, instructions: "Be brief.", tools: Mempin::Langchain.tools(memory))
    end

    def recall(...) = tap { Mempin::Langchain.recall(chat, ...) }
    def say(text) = chat.add_message_and_run!(content: text).last.content

    private

    def real(script)
      @model = Model.new(script)
      Langchain.logger.level = :warn
      Langchain::LLM::OpenAI.new(api_key: "test", llm_options: { uri_base: @model.url })
    end
  end
end
