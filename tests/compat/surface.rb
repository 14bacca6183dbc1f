# frozen_string_literal: true

# Prints the API of the built gem: see surfaces.py. Keywords that it passes on are the core's.
require "mempin"

def describe_method(name, method)
  puts name
  method.parameters.each_with_index do |(kind, keyword), place|
    shapes = { req: place, opt: "#{place}?", keyreq: "#{keyword}:", key: "#{keyword}:?", rest: "*", keyrest: "**" }
    puts "#{name}(#{shapes.fetch(kind, kind)})"
  end
end

def ours?(method) = method.source_location&.first&.include?("/lib/mempin")

def methods_of(mod)
  own = mod.singleton_methods.to_h { [".#{_1}", mod.method(_1)] }
  own[".new"] = mod.instance_method(:initialize) if mod.is_a?(Class)
  mod.public_instance_methods.each { own["##{_1}"] = mod.instance_method(_1) }
  own.select { |_name, method| ours?(method) }
end

def describe(mod)
  puts "#{mod} < #{mod.superclass}" if mod.is_a?(Class)
  methods_of(mod).each { |name, method| describe_method("#{mod}#{name}", method) }
  mod.constants(false).each do |name|
    puts "#{mod}::#{name}"
    value = mod.const_get(name)
    describe(value) if value.is_a?(Module)
  end
end

describe(Mempin)
