AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false

Layout/LineLength:
  Max: 140

# A migration lists a whole schema in one method.
Metrics:
  Enabled: false
