repo:
  namespace: ringtrace
  api: v2.0
