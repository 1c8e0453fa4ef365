# A folder uses only folders of earlier paragraphs. tests/system/layering_test.cpp holds the includes to that.

verto_folder(base LINKS fmt::fmt nlohmann_json::nlohmann_json PkgConfig::xxhash indicators::indicators
                        ICU::uc Threads::Threads ${CMAKE_DL_LIBS})
set_property(SOURCE base/version.cpp PROPERTY COMPILE_DEFINITIONS VERTO_VERSION="${PROJECT_VERSION}")

verto_folder(corpus USES base LINKS ZLIB::ZLIB LibArchive::LibArchive LibXml2::LibXml2)
verto_folder(shards USES base)
verto_folder(metrics USES base)
verto_folder(search USES base)
verto_folder(kernels USES base LINKS hwy::hwy)
set_target_properties(verto_kernels PROPERTIES UNITY_BUILD OFF) # Highway includes the source again for each target

verto_folder(tokenizer USES base corpus LINKS PkgConfig::sentencepiece)
verto_folder(batching USES shards)

verto_folder(bundle USES tokenizer search)

verto_folder(engine USES bundle kernels)

verto_folder(translate USES engine corpus search)
verto_folder(train USES bundle batching)

verto_folder(config USES corpus tokenizer bundle train LINKS yaml-cpp::yaml-cpp)

verto_folder(prepare USES config corpus tokenizer shards)
verto_folder(convert USES config bundle)

verto_folder(diagnose USES prepare train kernels)
if(VERTO_WITH_CUDA)
  target_compile_definitions(verto_diagnose PUBLIC VERTO_WITH_CUDA)
endif()

verto_folder(advise USES diagnose)
verto_folder(report USES diagnose)

verto_folder(run USES report translate metrics)

if(VERTO_WITH_LIBTORCH)
  verto_folder(libtorch SHARED USES kernels bundle train LINKS torch OpenMP::OpenMP_CXX WITHOUT mpi cuda)
  # LibTorch's headers take far longer to compile than this folder's own code.
  set_target_properties(verto_libtorch PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  if(VERTO_WITH_MPI AND MPI_C_FOUND)
    add_library(verto_mpi MODULE libtorch/mpi/mpi_workers.cpp)
    target_link_libraries(verto_mpi PRIVATE verto_base MPI::MPI_C)
    target_compile_definitions(verto_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    add_dependencies(verto_libtorch verto_mpi)
  else()
    file(REMOVE "${PROJECT_BINARY_DIR}/libverto_mpi.so") # an earlier build's would still be loaded
  endif()
  verto_use_cuda(verto_libtorch)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(verto ${cli_sources})
target_link_libraries(verto PRIVATE verto_run verto_advise verto_convert CLI11::CLI11)
set_target_properties(verto PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
