package com.aparapi.exception;

import com.aparapi.internal.exception.AparapiException;

/** Never thrown. Programs written for the oldest API catch it around {@code globalBarrier()}. */
public class DeprecatedException extends AparapiException {
    private static final long serialVersionUID = 1L;

    public DeprecatedException(String message) {
        super(message);
    }
}
