cimport headers as c
