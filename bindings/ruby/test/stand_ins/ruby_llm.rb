# frozen_string_literal: true

# What a RubyLLM chat asks of a tool, and in which order, with a script in place of the model.
# STAND_IN_RELEASE is 1.16, 2.0 (approval by tool) or 2.x (approval by call).
module RubyLLM
  RELEASE = ENV.fetch("STAND_IN_RELEASE", "2.x")
  OLD = RELEASE == "1.16"
  DEFINITION =
    OLD ? %i[params_schema parameters provider_params] : %i[parameters_schema declared_parameters provider_options]

  ToolCall = Struct.new(:id, :name, :arguments)
  Model = Struct.new(:id, :provider)
  Content = Struct.new(:text, :attachments)
  Message = Struct.new(:role, :content, :tool_calls, :thinking, keyword_init: true) do
    def tool_call? = !tool_calls.nil?
  end

  def self.chat(*script) = (OLD ? OldChat : NewChat).new(script)

  class Tool
    if OLD
      def parameters = {}
      def provider_params = {}
    else
      def declared_parameters = {}
      def provider_options = {}
      def requires_approval?(*) = false
      def approval_resolver = nil
      def qualified_name = name
    end
  end

  class Chat
    # `prompts` has the role, content and any thinking of each message of each request.
    attr_reader :messages, :prompts, :model

    def self.new(...) = self == Chat ? RubyLLM.chat.class.new(...) : super(...)

    # A chat that is made for a model takes its script from there.
    def initialize(script = nil, model: nil, provider: nil, **)
      @script = script || provider.fetch(model)
      @model = Model.new("small", { "small" => @script })
      @messages = []
      @prompts = []
      @tools = {}
    end

    def with_instructions(content, append: false)
      @messages = @messages.reject { _1.role == :system } unless append
      @messages << Message.new(role: :system, content:)
      self
    end

    def with_tools(*tools)
      tools.each do |tool|
        schema, *extras = DEFINITION.map { tool.public_send(_1) }
        raise TypeError, "not a tool" unless schema["properties"] && extras == [{}, {}] && tool.description in String

        @tools[(RELEASE == "2.x" ? tool.qualified_name : tool.name).to_sym] = tool
      end
      self
    end

    def add_message(**fields) = messages << Message.new(**fields)

    def ask(content, with: nil, &block)
      messages << Message.new(role: :user, content: with && OLD ? Content.new(content, with) : content)
      complete(&block)
    end

    private

    def request
      prompts << messages.map { [_1.role, _1.content, _1.thinking].compact }
      step = @script.shift || "Done."
      raise step if step.is_a?(Exception)

      yield step if block_given?
      messages << Message.new(role: :assistant, **(step.is_a?(String) ? { content: step } : { tool_calls: [step] }))
      messages.last
    end

    def answer(content)
      raise TypeError, "a tool must give a String" unless content.is_a?(String)

      messages << Message.new(role: :tool, content:)
    end
  end

  class OldChat < Chat
    def complete(&)
      response = request(&)
      return response unless response.tool_call?

      response.tool_calls.each { answer(@tools.fetch(_1.name.to_sym).call(_1.arguments)) }
      complete(&)
    end
  end

  class NewChat < Chat
    # A copy has its own messages, whereas on 1.x it shares the list.
    def initialize_copy(_source)
      super
      @messages = @messages.map(&:dup)
    end

    def approve(call) = decisions[call.id] = true
    def deny(call) = decisions[call.id] = false
    def pending_approvals = Array(messages.last.tool_calls).select { decision_on(_1).nil? }
    def generate(&) = request(&)
    def queue(content) = queued << Message.new(role: :user, content:)

    def complete(&)
      while pending_approvals.empty?
        messages.last.tool_calls&.each { run(_1) }
        messages.concat(queued.shift(queued.size))
        break unless generate(&).tool_call? || queued.any?
      end
      messages.last
    end

    private

    def queued = @queued ||= []
    def decisions = @decisions ||= {}

    def decision_on(call)
      tool = @tools.fetch(call.name.to_sym)
      return true unless RELEASE == "2.0" ? tool.requires_approval? : tool.requires_approval?(call)

      tool.approval_resolver ? tool.approval_resolver.call(call) : decisions[call.id]
    end

    def run(call)
      answer(decision_on(call) ? @tools.fetch(call.name.to_sym).call(**call.arguments, tool_call: call) : "Denied.")
    end
  end
end
