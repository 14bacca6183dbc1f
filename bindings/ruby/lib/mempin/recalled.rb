# frozen_string_literal: true

require_relative "results"

module Mempin
  # For an adapter's `on_recall`: what one model call was given and why, and the milliseconds taken.
  class Recalled < Result
    fields :query, :ms, lines: Line, profile_lines: Line
  end
end
