package dev.kernlift.internal.recording;

/** What a recording is told of. Those that native code times come first, in the order of {@code runtime::Activity}. */
enum Activity { TRANSLATION, BUILD, COPY_IN, LAUNCH, COPY_OUT, FALLBACK }
