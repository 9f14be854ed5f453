// These typings infer the type of a command's options from the calls that declare them. They add no code.
declare module 'commander' {
  export * from '@commander-js/extra-typings';
}
