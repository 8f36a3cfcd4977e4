package com.aparapi.exception;

/** Never thrown: when a work item throws, its own exception is reported and the rest of its group just ends. */
public class AparapiBrokenBarrierException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public AparapiBrokenBarrierException(String message) {
        super(message);
    }

    public AparapiBrokenBarrierException(Throwable cause) {
        super(cause);
    }

    public AparapiBrokenBarrierException(String message, Throwable cause) {
        super(message, cause);
    }

    public AparapiBrokenBarrierException(String message, Throwable cause,
            boolean suppression, boolean writableStackTrace) {
        super(message, cause, suppression, writableStackTrace);
    }
}
