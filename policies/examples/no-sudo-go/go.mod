module nosudo

go 1.24
