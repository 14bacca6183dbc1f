AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false

Layout/LineLength:
  Max: 120

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

# Comments say why. Most of these classes need none.
Style/Documentation:
  Enabled: false

Metrics/AbcSize:
  Max: 22
  Exclude: ["bindings/ruby/test/**/*"]

Metrics/MethodLength:
  Max: 14
  Exclude: ["bindings/ruby/test/**/*"]

Metrics/ClassLength:
  Exclude: ["bindings/ruby/test/**/*"]

Metrics/ParameterLists:
  CountKeywordArgs: false
