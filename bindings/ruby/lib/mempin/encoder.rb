# frozen_string_literal: true

require "date"
require "json"
require_relative "errors"
require_relative "result"

module Mempin
  # Ruby values as the core's JSON. Left to `to_json`, an unknown object would become its `to_s`, or
  # whatever ActiveSupport makes of it, and two users' ids could end up as one.
  class Encoder
    # JSON that is already written.
    Raw = Struct.new(:json)

    # Past the core's own limit, so that only a cycle or an absurd depth is stopped here.
    MAX_DEPTH = 80
    # How JSON.parse spells half a surrogate pair. Whether one may be repaired is the core's decision.
    HALF_PAIR = /(\xED[\xA0-\xBF][\x80-\xBF])/n
    WHOLE_PAIR = /\xED[\xA0-\xAF][\x80-\xBF]\xED[\xB0-\xBF]/n
    TOO_WIDE = "holds an integer beyond 64 bits; pass it as a String"
    UNLABELLED = [Encoding::UTF_8, Encoding::US_ASCII, Encoding::BINARY].freeze

    # A refusal has the code `fault`, and names the outermost key but never a value.
    def self.dump(value, fault = "invalid_argument") = new(fault, nil).write(value, 0)

    def initialize(fault, name)
      @fault = fault
      @name = name
    end

    def write(value, depth)
      refuse("is nested too deeply, or contains itself") if depth > MAX_DEPTH
      case value
      when Hash, Result then object(value.to_h, depth + 1)
      when Array then "[#{value.map { write(_1, depth + 1) }.join(",")}]"
      when Raw then value.json
      else scalar(value)
      end
    end

    private

    def object(hash, depth)
      names = hash.keys.map { key(_1) }
      refuse("has one key twice, as a Symbol and as a String") if names.uniq.size < names.size
      members = names.zip(hash.values).map do |name, value|
        value = value.to_s if wide_domain?(name, value, depth)
        "#{name}:#{(@name ? self : Encoder.new(@fault, name[1..-2])).write(value, depth)}"
      end
      "{#{members.join(",")}}"
    end

    # An id of any size means its decimal text, but the core's JSON stops at 64 bits.
    def wide_domain?(name, value, depth)
      is_argument = @name.nil? || (@name == "items" && depth == 3)
      is_argument && name == '"domain"' && value.is_a?(Integer) && value.bit_length >= 64
    end

    def key(name)
      refuse("has a key that is not a String or a Symbol") unless name in String | Symbol
      string(name.to_s)
    end

    def scalar(value)
      case value
      when String then string(value)
      when nil, true, false then JSON.generate(value)
      when Integer then value.bit_length < 64 ? value.to_s : refuse(TOO_WIDE)
      when Float then value.finite? ? value.to_s : refuse("holds a number that is not finite")
      else string(text_of(value))
      end
    end

    def text_of(value)
      case value
      when Symbol then value.name
      when Time then value.getutc.strftime("%FT%T.%6NZ")
      when DateTime then value.gregorian.new_offset(0).strftime("%FT%T.%6NZ")
      when Date then value.gregorian.strftime("%F")
      else location?(value) ? value.to_s : refuse("holds a #{value.class}, which JSON cannot carry")
      end
    end

    def location?(value)
      (defined?(::Pathname) && value.is_a?(::Pathname)) || (defined?(::URI::Generic) && value.is_a?(::URI::Generic))
    end

    def string(given)
      text = String.new(given)
      UNLABELLED.include?(text.encoding) ? text.force_encoding(Encoding::UTF_8) : text.encode!(Encoding::UTF_8)
      text.valid_encoding? ? JSON.generate(text) : with_half_pairs(text.b)
    rescue EncodingError
      refuse("holds bytes that cannot be converted from #{given.encoding} to UTF-8")
    end

    def with_half_pairs(bytes)
      problem = "holds bytes that are not valid UTF-8; label their encoding, or scrub them"
      refuse(problem) if bytes.match?(WHOLE_PAIR)
      pieces = bytes.split(HALF_PAIR).each_with_index.map do |piece, place|
        next format("\\u%04x", piece.unpack1("U")) if place.odd?

        piece.force_encoding(Encoding::UTF_8).valid_encoding? ? JSON.generate(piece)[1..-2] : refuse(problem)
      end
      %("#{pieces.join}")
    end

    # With no cause, since Ruby's own encoding errors quote the text, which may be a key.
    def refuse(problem)
      code = @name == "domain" ? "invalid_domain" : @fault
      raise Error.of(code, "#{@name ? "`#{@name}`" : "the input"} #{problem}"), cause: nil
    end
  end
  private_constant :Encoder
end
