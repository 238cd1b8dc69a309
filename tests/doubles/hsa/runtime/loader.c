#include "tests/doubles/hsa/runtime/loader.h"

#include <elf.h>

/* From "ELF Code Object" in LLVM's AMDGPUUsage. */
enum { OSABI_HSA = 64, NOTE_METADATA = 32, FIRST_GENERIC_VERSION = 6, MAX_IMAGE_BYTES = 1 << 30 };
enum { ABS32_LO = 1, ABS32_HI = 2, ABS64 = 3, ABS32 = 6, RELATIVE64 = 13 };

typedef struct {
    const uint8_t *bytes; /* aligned, as they are the reader's own copy */
    size_t size;
    const Elf64_Ehdr *header;
    const Elf64_Phdr *segments;
    const Elf64_Shdr *sections;
    const uint8_t *metadata;
    size_t metadata_size;
} elf_file;

/* NULL unless the file has such a part. */
static const void *part(const elf_file *elf, uint64_t offset, uint64_t size, unsigned alignment)
{
    bool fits = offset <= elf->size && size <= elf->size - offset && offset % alignment == 0;
    return fits ? elf->bytes + offset : NULL;
}

static const void *section_contents(const elf_file *elf, unsigned index, unsigned alignment)
{
    if (index >= elf->header->e_shnum)
        return NULL;
    return part(elf, elf->sections[index].sh_offset, elf->sections[index].sh_size, alignment);
}

static hsa_status_t open_file(elf_file *elf)
{
    const Elf64_Ehdr *header = elf->header = part(elf, 0, sizeof *header, 8);
    REQUIRE(header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0, INVALID_CODE_OBJECT);
    REQUIRE(header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_OSABI] == OSABI_HSA &&
                header->e_machine == EM_AMDGPU && header->e_type == ET_DYN,
            INVALID_CODE_OBJECT);
    elf->segments = part(elf, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), 8);
    elf->sections = part(elf, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 8);
    REQUIRE(elf->segments && elf->sections, INVALID_CODE_OBJECT);
    return HSA_STATUS_SUCCESS;
}

static bool feature_suits(feature_state built, feature_state card)
{
    return built == FEATURE_ABSENT || built == FEATURE_ANY || built == card;
}

static hsa_status_t check_target(const Elf64_Ehdr *header, const processor *card)
{
    unsigned version = header->e_ident[EI_ABIVERSION] + 2, machine = header->e_flags & 0xff;
    REQUIRE(version >= 4 && version <= card->code_object_version, INVALID_CODE_OBJECT);
    REQUIRE(processor_machine_is_known(machine), INVALID_ISA_NAME);
    REQUIRE(machine == card->machine ||
                (machine == card->generic_machine && version >= FIRST_GENERIC_VERSION),
            INCOMPATIBLE_ARGUMENTS);
    REQUIRE(feature_suits(header->e_flags >> 8 & 3, card->xnack) &&
                feature_suits(header->e_flags >> 10 & 3, card->sramecc),
            INCOMPATIBLE_ARGUMENTS);
    return HSA_STATUS_SUCCESS;
}

static void find_metadata(elf_file *elf, const Elf64_Phdr *segment)
{
    const Elf64_Nhdr *note;
    for (uint64_t at = segment->p_offset;
         at - segment->p_offset < segment->p_filesz && (note = part(elf, at, sizeof *note, 4));) {
        at += sizeof *note + ((note->n_namesz + 3ULL) & ~3ULL);
        if (note->n_type == NOTE_METADATA) {
            elf->metadata = part(elf, at, note->n_descsz, 1);
            elf->metadata_size = note->n_descsz;
        }
        at += (note->n_descsz + 3ULL) & ~3ULL;
    }
}

static hsa_status_t map_segments(elf_file *elf, loaded_object *object)
{
    uint64_t size = 0;
    for (unsigned i = 0; i < elf->header->e_phnum; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type == PT_NOTE)
            find_metadata(elf, segment);
        if (segment->p_type != PT_LOAD)
            continue;
        REQUIRE(part(elf, segment->p_offset, segment->p_filesz, 1) &&
                    segment->p_filesz <= segment->p_memsz,
                INVALID_CODE_OBJECT);
        REQUIRE(segment->p_vaddr < MAX_IMAGE_BYTES && segment->p_memsz < MAX_IMAGE_BYTES,
                OUT_OF_RESOURCES);
        size = MAX(size, segment->p_vaddr + segment->p_memsz);
    }
    REQUIRE(size && elf->metadata, INVALID_CODE_OBJECT);
    object->image =
        block_adopt(fake_block_create_device((size + 4095) & ~4095ULL), MEMORY_CODE, object->card);
    REQUIRE(object->image, OUT_OF_RESOURCES);
    for (unsigned i = 0; i < elf->header->e_phnum; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type == PT_LOAD) {
            uint8_t *place = object->image->bytes + segment->p_vaddr;
            memset(place, 0, segment->p_memsz);
            memcpy(place, elf->bytes + segment->p_offset, segment->p_filesz);
        }
    }
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t apply(const Elf64_Rela *relocation, const Elf64_Sym *symbol, fake_block *image)
{
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    uint64_t value = image->address + relocation->r_addend;
    if (type != RELATIVE64) {
        REQUIRE(symbol->st_shndx != SHN_UNDEF, VARIABLE_UNDEFINED);
        value += symbol->st_value;
    }
    size_t width = type == ABS64 || type == RELATIVE64 ? 8 : 4;
    uint8_t *place = fake_block_bytes(image, image->address + relocation->r_offset, width);
    REQUIRE(place && (width == 8 || type == ABS32_LO || type == ABS32_HI || type == ABS32),
            INVALID_CODE_OBJECT);
    value >>= type == ABS32_HI ? 32 : 0;
    memcpy(place, &value, width);
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t relocate(const elf_file *elf, unsigned index, fake_block *image)
{
    const Elf64_Shdr *section = &elf->sections[index];
    const Elf64_Rela *relocations = section_contents(elf, index, 8);
    const Elf64_Sym *symbols = section_contents(elf, section->sh_link, 8);
    REQUIRE(relocations && symbols, INVALID_CODE_OBJECT);
    for (size_t i = 0; i < section->sh_size / sizeof *relocations; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        REQUIRE(symbol < elf->sections[section->sh_link].sh_size / sizeof *symbols,
                INVALID_CODE_OBJECT);
        TRY(apply(&relocations[i], &symbols[symbol], image));
    }
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t read_kernel(const elf_file *elf, loaded_symbol *kernel)
{
    const fake_block *image = kernel->object->image;
    const uint8_t *descriptor = fake_block_bytes(image, kernel->address, sizeof(gfx_descriptor));
    REQUIRE(descriptor && kernel->address % 64 == 0, INVALID_CODE_OBJECT);
    memcpy(&kernel->descriptor, descriptor, sizeof(gfx_descriptor));
    uint64_t entry = kernel->address + kernel->descriptor.entry_offset;
    REQUIRE(entry % 256 == 0 && fake_block_bytes(image, entry, 4), INVALID_CODE_OBJECT);
    REQUIRE(
        metadata_find_kernel(elf->metadata, elf->metadata_size, kernel->name, &kernel->metadata),
        INVALID_CODE_OBJECT);
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t read_symbols(const elf_file *elf, unsigned index, loaded_object *object)
{
    const Elf64_Shdr *section = &elf->sections[index];
    const Elf64_Sym *symbols = section_contents(elf, index, 8);
    const char *names = section_contents(elf, section->sh_link, 1);
    REQUIRE(symbols && names, INVALID_CODE_OBJECT);
    size_t names_size = elf->sections[section->sh_link].sh_size;
    for (size_t i = 0; i < section->sh_size / sizeof *symbols; i++) {
        const Elf64_Sym *symbol = &symbols[i];
        if (ELF64_ST_BIND(symbol->st_info) == STB_LOCAL || symbol->st_shndx == SHN_UNDEF ||
            ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT)
            continue;
        REQUIRE(symbol->st_name < names_size, INVALID_CODE_OBJECT);
        loaded_symbol found = {.name =
                                   g_strndup(names + symbol->st_name, names_size - symbol->st_name),
                               .address = object->image->address + symbol->st_value,
                               .size = symbol->st_size,
                               .object = object};
        found.is_kernel = g_str_has_suffix(found.name, ".kd");
        hsa_status_t status = found.is_kernel ? read_kernel(elf, &found) : HSA_STATUS_SUCCESS;
        g_array_append_val(object->symbols, found);
        TRY(status);
    }
    return HSA_STATUS_SUCCESS;
}

static void decode(const elf_file *elf, loaded_object *object)
{
    for (unsigned i = 0; i < elf->header->e_phnum && !object->code; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            object->code =
                gfx_decode(object->card->processor.name, object->image->bytes + segment->p_vaddr,
                           segment->p_filesz, object->image->address + segment->p_vaddr);
    }
}

static hsa_status_t load(elf_file *elf, loaded_object *object)
{
    TRY(open_file(elf));
    TRY(check_target(elf->header, &object->card->processor));
    TRY(map_segments(elf, object));
    for (unsigned i = 0; i < elf->header->e_shnum; i++) {
        if (elf->sections[i].sh_type == SHT_RELA)
            TRY(relocate(elf, i, object->image));
        else if (elf->sections[i].sh_type == SHT_DYNSYM)
            TRY(read_symbols(elf, i, object));
    }
    if (object->card->processor.runs)
        decode(elf, object);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t loader_load(const fake_agent *card, const void *file, size_t size,
                         loaded_object **loaded)
{
    loaded_object *object = g_new0(loaded_object, 1);
    object->card = card;
    object->symbols = g_array_new(FALSE, FALSE, sizeof(loaded_symbol));
    hsa_status_t status = load(&(elf_file){.bytes = file, .size = size}, object);
    if (status == HSA_STATUS_SUCCESS)
        *loaded = object;
    else
        loader_unload(object);
    return status;
}

void loader_unload(loaded_object *object)
{
    for (unsigned i = 0; i < object->symbols->len; i++)
        g_free(g_array_index(object->symbols, loaded_symbol, i).name);
    g_array_unref(object->symbols);
    gfx_code_free(object->code);
    if (object->image)
        fake_block_remove(object->image);
    g_free(object);
}
