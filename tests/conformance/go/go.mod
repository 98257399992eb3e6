module cuvee/conformance

go 1.24.0
