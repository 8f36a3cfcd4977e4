package dev.kernlift.fuzz.generate;

/** A group of constructs. Each kernel draws its own subset, which reaches deeper than using all of them always. */
public enum Feature {
    LIBRARY,
    CALLS,
    RECORDS,
    HELPERS,
    HOLDERS,
    INTERFACES,
    ENUMS,
    LAMBDAS,
    BOXING,
    STRINGS,
    LOCAL_ARRAYS,
    OBJECT_ARRAYS,
    HOST_OBJECTS,
    RAGGED_ARRAYS,
    ATOMICS,
    OWN_FIELDS,
    FAULTS,
    TRY,
    BARRIERS
}
