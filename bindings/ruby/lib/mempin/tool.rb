# frozen_string_literal: true

require_relative "result"

module Mempin
  # A tool as MCP defines it.
  class Tool < Result
    fields :name, :title, :description, :input_schema, :output_schema, :annotations
  end

  # An MCP tool result. The model reads only the text.
  class ToolResult < Result
    fields :content, :structured_content

    def error? = self[:isError] == true
    def text = content.map { _1["text"] }.join("\n")
    alias to_s text
  end
end
