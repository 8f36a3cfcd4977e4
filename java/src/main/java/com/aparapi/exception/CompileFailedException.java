package com.aparapi.exception;

import com.aparapi.internal.exception.AparapiException;

/** A kernel could not be translated or built. The cause is a {@link dev.kernlift.KernliftException}. */
public class CompileFailedException extends AparapiException {
    private static final long serialVersionUID = 1L;

    public CompileFailedException(String message) {
        super(message);
    }

    public CompileFailedException(Throwable cause) {
        super(cause);
    }
}
