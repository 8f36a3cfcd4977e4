package com.aparapi.exception;

/** A work item threw. The message names the item, and the cause is the exception that Java would have thrown. */
public class AparapiKernelFailedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public AparapiKernelFailedException(String message) {
        super(message);
    }

    public AparapiKernelFailedException(String message, Throwable cause) {
        super(message, cause);
    }

    public AparapiKernelFailedException(String message, Throwable cause,
            boolean suppression, boolean writableStackTrace) {
        super(message, cause, suppression, writableStackTrace);
    }
}
