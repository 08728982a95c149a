"""Each dataset format turns a listing of files into samples."""
