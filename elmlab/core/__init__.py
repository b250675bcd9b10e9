"""The mathematics: arrays in, arrays out.

X       (N, d)   the rows
codes   (N,)     each row's class, numbered from 0
T       (N, k)   targets of ±1; k is 1 for two classes, else the number of classes
H       (N, L)   the features of each row
costs   (N,)     C times each row's weight: the factor on its squared error
beta    (L, k)   the output weights
"""
