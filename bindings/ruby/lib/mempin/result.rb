# frozen_string_literal: true

require "json"
require "time"

module Mempin
  # What an operation gives. A declared field that is absent reads as nil, and one that a later
  # core adds can be read by its name all the same.
  class Result
    class << self
      private

      # Declares readers, with the Result class of those that hold further ones. A name that ends
      # in `?` is a flag. Some services spell their fields in camelCase.
      def fields(*names, **lists)
        define_method(:lists) { lists }
        private :lists
        (names + lists.keys).each do |name|
          field = name.name.chomp("?").to_sym
          camel = field.name.gsub(/_(.)/) { Regexp.last_match(1).upcase }.to_sym
          define_method(field) { @fields.fetch(field) { @fields[camel] } }
          define_method(name) { public_send(field) == true } unless name == field
        end
      end

      # Declares readers that give a Time, in UTC.
      def times(*names)
        names.each { |name| define_method(name) { self[name]&.then { Time.iso8601(_1) } } }
      end

      # Keeps these fields from reaching a log through `inspect`.
      def secrets(*names)
        define_method(:hidden) { names }
        private :hidden
      end
    end

    def initialize(data)
      @fields = data.to_h do |name, value|
        type = lists[name.to_sym]
        [name.to_sym, type && value ? each_in(value) { type.new(_1) }.freeze : value]
      end.freeze
    end

    def [](name) = @fields[name.to_sym]
    def deconstruct_keys(_names) = @fields

    def to_h
      @fields.to_h { |name, value| [name, lists.key?(name) && value ? each_in(value, &:to_h) : value] }
    end

    def as_json(*) = JSON.parse(to_json, max_nesting: false)
    def to_json(*) = JSON.generate(to_h, max_nesting: false)

    def ==(other) = other.instance_of?(self.class) && other.to_h == to_h
    alias eql? ==
    def hash = @fields.hash

    def inspect
      shown = @fields.map { |name, value| " #{name}=#{hidden.include?(name) ? "[hidden]" : value.inspect}" }
      "#<#{self.class}#{shown.join(",")}>"
    end

    private

    def each_in(value, &) = value.is_a?(Array) ? value.map(&) : yield(value)
    def lists = {}
    def hidden = []
    def respond_to_missing?(name, _private) = @fields&.key?(name) || super
    def method_missing(name, *args) = args.empty? && @fields&.key?(name) ? @fields[name] : super
  end

  # A result that is mainly one list, and enumerates it.
  class List < Result
    include Enumerable

    def each(&)
      return enum_for(:each) { size } unless block_given?

      to_a.each(&)
      self
    end

    def to_a = @fields.fetch(lists.keys.first).dup
    alias deconstruct to_a
    def size = to_a.size
    alias length size
    def empty? = to_a.empty?
    def last(...) = to_a.last(...)
    def [](key) = (key in Integer | Range) ? to_a[key] : super

    # Enumerable comes before Result, and has these too once ActiveSupport is loaded.
    def to_h(&) = block_given? ? super : Result.instance_method(:to_h).bind_call(self)
    def as_json(*) = JSON.parse(to_json, max_nesting: false)
    def to_json(*) = JSON.generate(to_h, max_nesting: false)
  end
end
