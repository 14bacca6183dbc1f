# cmake -DFOLDER=DIR -DOUTPUT=FILE -P Embed.cmake: defines what server/page/files.h declares.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
foreach(name ${names})
  file(READ ${FOLDER}/${name} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
  string(APPEND rows "    {\"${name}\", (const char *)(const unsigned char[]){${bytes}0}},\n")
endforeach()
string(SHA256 hash "${rows}")
string(SUBSTRING ${hash} 0 12 version)
file(WRITE ${OUTPUT} "#include \"server/page/files.h\"

const char page_files_version[] = \"${version}\";
const page_file page_files[] = {
${rows}    {0},
};
")
