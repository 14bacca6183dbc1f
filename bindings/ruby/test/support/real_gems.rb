# frozen_string_literal: true

# Puts real gems before their stand-ins, where they are installed. REAL_GEMS=required allows no stand-in.
module RealGems
  def self.activate(*names)
    is_real = ENV["REAL_GEMS"] == "required" || names.all? { Gem::Specification.find_all_by_name(_1).any? }
    names.each { gem _1 } if is_real
    puts "#{names.first}: #{is_real ? Gem.loaded_specs.fetch(names.first).version : "a stand-in"}"
    is_real
  end
end
