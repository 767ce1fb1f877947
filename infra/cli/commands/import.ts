import { type Command, Option } from 'commander';
import { CHECKSUM } from '../../../functions/data-volume/importer-api.ts';
import type { ImportFlags } from '../actions/import.ts';
import { matching, numberBetween, repeated } from '../flags.ts';

const EXAMPLES = `
Sources:
  https://HOST/PATH             also http://, through HTTPS_PROXY or HTTP_PROXY if set
  s3://BUCKET/KEY               or s3+https://HOST/BUCKET/KEY
  gs://BUCKET/KEY               or gs+https://HOST/BUCKET/KEY
  docker://HOST/IMAGE:TAG       a container disk
  PATH, or the word blank
Images may be raw, qcow2, vmdk, vhd, vhdx or vdi, plain or in gz, xz or zstd.

Examples:
  stowage import https://images.example.com/debian.qcow2 disk.img --size 10Gi
  stowage import docker://quay.io/containerdisks/fedora:latest /dev/vdb`;

export function register(program: Command): void {
  program
    .command('import')
    .description('Write a disk image to a file or block device as a raw disk, without a cluster')
    .argument('<source>', 'where the image is')
    .argument('<target>', 'file or block device to write, or with --archive a folder')
    .option(
      '--size <size>',
      "size that the disk is grown to, such as 10Gi (default: the image's or device's)",
    )
    .option(
      '--checksum <algorithm:hex>',
      'of the file as published: md5, sha1, sha256 or sha512',
      matching(CHECKSUM, 'md5, sha1, sha256 or sha512, a colon, and the whole checksum in hex'),
    )
    .option(
      '--secret <folder>',
      'credentials: accessKeyId and secretKey, credentials.json or .dockerconfigjson',
    )
    .option('--ca <path>', 'PEM file, or folder of them, with certificates to trust as well')
    .option('--header <line>', 'extra HTTP header, as "Name: value"; may repeat', repeated)
    .option('--header-file <path>', 'file, or folder of files, with such a header each; may repeat', repeated)
    .option('--insecure', 'accept any certificate, and a registry without TLS')
    .option('--architecture <name>', "of a container disk, such as arm64 (default: this machine's)")
    .addOption(
      new Option('--archive', 'unpack a tar archive into a folder').conflicts(['preallocate', 'overhead']),
    )
    .option('--overwrite', 'replace what the target holds')
    .addOption(new Option('--keep-existing', 'do nothing if the target holds data').conflicts('overwrite'))
    .option('--preallocate', 'take up all of the space now, instead of writing sparsely')
    .option(
      '--overhead <share>',
      "take --size as a volume's, whose filesystem needs this share, such as 0.06, on top of the disk; --overwrite then removes the old disk first",
      numberBetween(0, 100),
    )
    .option(
      '--scratch <folder>',
      "where an image waits if it can't be converted as it arrives (default: the target's)",
    )
    .option('--connections <count>', 'how many to download over', numberBetween(1, 32, { whole: true }), 8)
    .option('--timeout <seconds>', 'how long a server may stay silent', numberBetween(0.1, 3600), 30)
    .addHelpText('after', EXAMPLES)
    .action(async (source: string, target: string, flags: ImportFlags) =>
      (await import('../actions/import.ts')).runImport(source, target, flags),
    );
}
