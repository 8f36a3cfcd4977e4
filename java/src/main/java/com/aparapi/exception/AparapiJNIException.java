package com.aparapi.exception;

/** Never thrown: a failure in native code arrives as a {@link dev.kernlift.Diagnostic}. */
public class AparapiJNIException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public AparapiJNIException(String message) {
        super(message);
    }

    public AparapiJNIException(String message, Throwable cause) {
        super(message, cause);
    }

    public AparapiJNIException(String message, Throwable cause, boolean suppression, boolean writableStackTrace) {
        super(message, cause, suppression, writableStackTrace);
    }
}
