mod go;
